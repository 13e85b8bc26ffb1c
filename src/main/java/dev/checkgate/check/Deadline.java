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
 * @param timeoutNanos the most that a validator gets for one attempt
 * @param connecting the time that its attempts, one after another, waited for connections
 */
public record Deadline(
    Scheduler loop,
    long startedAt,
    long slaNanos,
    long allowedNanos,
    long timeoutNanos,
    ConnectionWait connecting) {

  /** Kept back from the SLA for writing the answer. */
  public static final Duration MARGIN = Duration.ofMillis(10);

  private static final long MARGIN_NANOS = MARGIN.toNanos();

  /** With this share of its usual time, a validator that does not answer is to blame. */
  private static final double FAIR_SHARE = 0.9;

  /** Starts the clock for a caller who named no deadline. */
  public static Deadline start(Scheduler loop, Duration sla, Duration timeout) {
    return new Deadline(
        loop,
        loop.now(NANOSECONDS),
        sla.toNanos(),
        sla.toNanos(),
        timeout.toNanos(),
        new ConnectionWait());
  }

  /** A caller can shorten the time allowed, never lengthen it. */
  public Deadline atMost(long nanos) {
    return nanos < allowedNanos
        ? new Deadline(loop, startedAt, slaNanos, nanos, timeoutNanos, connecting)
        : this;
  }

  /** From now, with room for a whole budget after the longest wait for a connection. */
  public Deadline anew() {
    long whole = wholeBudget();
    return new Deadline(loop, now(), slaNanos, slaNanos + whole, whole, connecting);
  }

  /** For an attempt that runs beside another, whose wait for a connection holds up no check. */
  public Deadline beside() {
    return new Deadline(
        loop, startedAt, slaNanos, allowedNanos, timeoutNanos, new ConnectionWait());
  }

  public long now() {
    return loop.now(NANOSECONDS);
  }

  public long elapsed() {
    return now() - startedAt;
  }

  /** The time until an outcome is due; negative once it is overdue. */
  public long remaining() {
    return dueAt() - now();
  }

  /** The time that a validator gets if it is called at this moment. */
  public long budgetAt(long moment) {
    return Math.min(timeoutNanos, dueAt() - moment);
  }

  /** Whether a budget is nearly all that a validator ever gets. */
  public boolean isFair(long budgetNanos) {
    return budgetNanos >= FAIR_SHARE * wholeBudget();
  }

  /** Whether the caller allowed too little time for a fair budget. */
  public boolean isShort() {
    return !isFair(allowedNanos - MARGIN_NANOS);
  }

  public boolean shortenedByCaller() {
    return allowedNanos < slaNanos;
  }

  private long wholeBudget() {
    return Math.min(timeoutNanos, slaNanos - MARGIN_NANOS);
  }

  private long dueAt() {
    return startedAt + allowedNanos - MARGIN_NANOS;
  }
}
