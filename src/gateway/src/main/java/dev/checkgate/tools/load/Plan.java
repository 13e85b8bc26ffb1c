package dev.checkgate.tools.load;

import java.time.Duration;
import java.util.Locale;

/**
 * One run at one rate.
 *
 * @param sla an expected answer within this long of being due is on time
 * @param giveUp a check still open this long after it was due is abandoned
 */
public record Plan(int rate, Duration duration, Duration sla, Duration giveUp, Arrivals arrivals) {
  /** How the checks are spaced. */
  public enum Arrivals {
    EVEN,
    POISSON;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public Plan(int rate, Duration duration, Duration sla, Duration giveUp) {
    this(rate, duration, sla, giveUp, Arrivals.EVEN);
  }

  long checks() {
    return Math.max(1, rate * duration.toMillis() / 1000);
  }
}
