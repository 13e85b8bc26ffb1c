package dev.checkgate.core.guard;

import dev.checkgate.core.limit.Limit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the levels at which the limit settles, and not the steps on its way. Not thread-safe. */
final class LimitLog {
  private static final Logger log = LoggerFactory.getLogger(LimitLog.class);

  /** A limit has settled once it has stayed within this factor for so long. */
  private static final double BAND = 1.5;

  private static final double SETTLE_SECONDS = 3;

  private final String owner;
  private int logged;
  private int level;
  private double levelSince;

  LimitLog(String owner) {
    this.owner = owner;
  }

  void observe(Limit rule, double now) {
    int limit = Math.max(1, rule.limit());
    if (rule.state() == Limit.State.OPEN && logged > 0) {
      log.info("The limit of {} is back at its ceiling of {}", owner, limit);
      logged = 0;
    }
    if (rule.state() == Limit.State.PROBING) {
      return;
    }
    if (rule.state() != Limit.State.LIMITING || !isNear(limit, level)) {
      level = limit;
      levelSince = now;
    } else if (now - levelSince > SETTLE_SECONDS && (logged == 0 || !isNear(limit, logged))) {
      log.warn(
          "Overload on {}: limiting calls in flight to {}. Answers take {} ms unqueued; the aim is {} ms",
          owner,
          limit,
          Math.round(1000 * rule.baseline()),
          Math.round(1000 * rule.target()));
      logged = limit;
    }
  }

  private static boolean isNear(int one, int other) {
    return Math.max(one, other) <= BAND * Math.min(one, other) + 2;
  }
}
