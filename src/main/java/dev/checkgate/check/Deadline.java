package dev.checkgate.check;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import reactor.core.scheduler.Scheduler;

/**
 * The time that one check has. All figures are nanoseconds on the loop's clock.
 *
 * @param loop the event loop that serves the check, as its clock and timer; virtual in tests
 * @param startedAt when the upload ended
 * @param slaNanos the time allowed to every check
 * @param allowedNanos the SLA, or less if the caller asked for less
 * @param timeoutNanos the most that one exchange with a validator may take
 */
public record Deadline(
    Scheduler loop, long startedAt, long slaNanos, long allowedNanos, long timeoutNanos) {

  /** Kept back from the SLA for writing the answer. */
  public static final Duration MARGIN = Duration.ofMillis(10);

  /** For a check whose time ended before anything was tried. */
  public static final Outcome.Refused TOO_SHORT =
      new Outcome.Refused(Reason.TIMEOUT, "No time was left to ask a validator.");

  private static final long MARGIN_NANOS = MARGIN.toNanos();

  /** Starts the clock for a caller who named no deadline. */
  public static Deadline start(Scheduler loop, Duration sla, Duration timeout) {
    return new Deadline(
        loop, loop.now(NANOSECONDS), sla.toNanos(), sla.toNanos(), timeout.toNanos());
  }

  /** The outcome of a call that was still under way when its time ended. */
  public static Outcome.Failed ranOut(boolean callersDoing) {
    Health health = callersDoing ? Health.UNKNOWN : Health.TIMED_OUT;
    return new Outcome.Failed(Reason.TIMEOUT, "No answer came in time.", health, true);
  }

  /** A caller can shorten the time allowed, never lengthen it. */
  public Deadline atMost(long nanos) {
    return nanos < allowedNanos
        ? new Deadline(loop, startedAt, slaNanos, nanos, timeoutNanos)
        : this;
  }

  public long now() {
    return loop.now(NANOSECONDS);
  }

  public long elapsed() {
    return now() - startedAt;
  }

  /** The time until an outcome is due; negative once it is overdue. */
  public long remaining() {
    return allowedNanos - MARGIN_NANOS - elapsed();
  }

  /** The time that a validator would get if it were called now. */
  public long budget() {
    return Math.min(timeoutNanos, remaining());
  }

  /**
   * Whether running out of time says nothing about the validator. A deadline that leaves it nearly
   * its whole timeout is not short, or a balancer that passes on 250 ms would hide every overload.
   */
  public boolean isShort() {
    return shortenedByCaller() && allowedNanos - MARGIN_NANOS < 0.9 * timeoutNanos;
  }

  public boolean shortenedByCaller() {
    return allowedNanos < slaNanos;
  }
}
