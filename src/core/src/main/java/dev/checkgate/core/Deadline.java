package dev.checkgate.core;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import reactor.core.scheduler.Scheduler;

/**
 * The time that one check has. All figures are nanoseconds on the scheduler's clock.
 *
 * @param scheduler the check's clock and timer, on which it goes on after a wait
 * @param slaNanos the time allowed to every check
 * @param allowedNanos the SLA, or less if the caller asked for less
 * @param timeoutNanos the most that a validator gets for one attempt
 */
public record Deadline(
    Scheduler scheduler, long startedAt, long slaNanos, long allowedNanos, long timeoutNanos) {

  /** Kept back from the SLA for writing the answer. */
  public static final Duration MARGIN = Duration.ofMillis(10);

  private static final long MARGIN_NANOS = MARGIN.toNanos();

  /** With this share of its usual time, a validator that does not answer is to blame. */
  private static final double FAIR_SHARE = 0.9;

  /** Starts the clock for a caller who named no deadline. */
  public static Deadline start(Scheduler scheduler, Duration sla, Duration timeout) {
    return new Deadline(
        scheduler, scheduler.now(NANOSECONDS), sla.toNanos(), sla.toNanos(), timeout.toNanos());
  }

  /** A caller can shorten the time allowed, never lengthen it. */
  public Deadline atMost(long nanos) {
    return nanos < allowedNanos
        ? new Deadline(scheduler, startedAt, slaNanos, nanos, timeoutNanos)
        : this;
  }

  public Deadline withTimeout(Duration timeout) {
    return new Deadline(scheduler, startedAt, slaNanos, allowedNanos, timeout.toNanos());
  }

  /** The same times from now on, as if no caller had shortened them. */
  public Deadline restarted() {
    return new Deadline(scheduler, now(), slaNanos, slaNanos, timeoutNanos);
  }

  public long now() {
    return scheduler.now(NANOSECONDS);
  }

  public long elapsed() {
    return now() - startedAt;
  }

  /** When an outcome is due. */
  public long dueAt() {
    return startedAt + allowedNanos - MARGIN_NANOS;
  }

  /** The time until an outcome is due; negative once it is overdue. */
  public long remaining() {
    return dueAt() - now();
  }

  /** The time that a validator gets if it is called at this moment. */
  public long budgetAt(long moment) {
    return Math.min(timeoutNanos, dueAt() - moment);
  }

  /** The most time that a validator ever gets. */
  public long wholeBudget() {
    return Math.min(timeoutNanos, slaNanos - MARGIN_NANOS);
  }

  /** Whose fault it is that a call with this budget got no answer. */
  public Cause blame(long budgetNanos) {
    if (isFair(budgetNanos)) {
      return Cause.NO_ANSWER;
    }
    return isShort() ? Cause.SHORT_DEADLINE : Cause.LATE_START;
  }

  /** Whether the caller allowed too little time for a fair budget. */
  public boolean isShort() {
    return !isFair(allowedNanos - MARGIN_NANOS);
  }

  public boolean shortenedByCaller() {
    return allowedNanos < slaNanos;
  }

  private boolean isFair(long budgetNanos) {
    return budgetNanos >= FAIR_SHARE * wholeBudget();
  }
}
