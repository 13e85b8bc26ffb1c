package dev.checkgate.tools.load;

import java.time.Duration;

/**
 * One run at an even rate.
 *
 * @param sla a 2xx within this long of being due is on time
 * @param giveUp a check still open this long after it was due is abandoned
 */
public record Plan(int rate, Duration duration, Duration sla, Duration giveUp) {
  long checks() {
    return Math.max(1, rate * duration.toMillis() / 1000);
  }

  /** Nanoseconds from the start until the check with this index is due. */
  long dueAfter(long index) {
    return index / rate * 1_000_000_000 + index % rate * 1_000_000_000 / rate;
  }
}
