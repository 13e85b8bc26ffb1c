package dev.checkgate.group;

import dev.checkgate.check.Attempt;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Judges the calls that were cut short, because the caller left or had little time. One such call
 * says nothing. But if every caller gives up before the timeout, they are the only sign of a hang.
 */
final class HangDetector {
  /** A call is overdue once it has taken this many times as long as the mean answer. */
  private static final double OVERDUE = 1.25;

  private static final int OVERDUE_IN_A_ROW = 10;

  private volatile long answeredAt;
  private final AtomicInteger overdueSinceAnswer = new AtomicInteger();

  void answered(long now) {
    answeredAt = now;
    overdueSinceAnswer.set(0);
  }

  /**
   * Notes a call that was cut short, and returns whether it counts as a failure: it is one of a run
   * of overdue calls, and the validator has answered nobody for a whole timeout.
   *
   * @param usualNanos the mean time of the validator's answers; zero if it has given none
   */
  boolean showsHang(Attempt attempt, long usualNanos, long now) {
    boolean overdue = usualNanos > 0 && now - attempt.startedAt() > OVERDUE * usualNanos;
    return overdue
        && overdueSinceAnswer.updateAndGet(count -> Math.min(count + 1, OVERDUE_IN_A_ROW))
            == OVERDUE_IN_A_ROW
        && now - answeredAt > attempt.call().deadline().timeoutNanos();
  }
}
