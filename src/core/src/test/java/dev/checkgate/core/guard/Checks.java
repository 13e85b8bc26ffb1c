package dev.checkgate.core.guard;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.Standing;
import dev.checkgate.core.limit.FixedLimit;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import reactor.core.scheduler.Scheduler;

/** Deadlines and guards with the default times. */
final class Checks {
  static final Duration TIMEOUT = Duration.ofMillis(250);

  private Checks() {}

  static Deadline deadline(Scheduler clock) {
    return Deadline.start(clock, Duration.ofMillis(300), TIMEOUT);
  }

  static Guard unrated(Permits permits, Duration maxWait) {
    var unlimited = new TokenBucket(Integer.MAX_VALUE, 0);
    return new Guard(new RateLimit(unlimited, new Precedence(false, false)), permits, maxWait);
  }

  /** Whether a check passes this rate limit. */
  static boolean passes(RateLimit limit, Scheduler clock, Standing standing) {
    var guard = new Guard(limit, new Permits("test", new FixedLimit(1), TIMEOUT), Duration.ZERO);
    var permit = guard.acquire(deadline(clock), standing).toFuture();
    return !permit.isCompletedExceptionally() || causeOf(permit) != Cause.RATE_LIMIT;
  }

  /** Null unless the check has been refused. */
  static Cause causeOf(CompletableFuture<Permit> permit) {
    return permit
        .handle((given, error) -> error instanceof RefusedException refused ? refused.why() : null)
        .getNow(null);
  }
}
