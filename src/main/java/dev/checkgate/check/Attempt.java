package dev.checkgate.check;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One try at one validator. Times are nanoseconds on the clock of the call's event loop.
 *
 * @param validator its name in logs and metrics
 * @param connecting this attempt's part of {@link Deadline#connecting}
 * @param verdictBegun set once the head of an answer other than a 5xx has come
 */
public record Attempt(
    Call call,
    String validator,
    long startedAt,
    ConnectionWait connecting,
    AtomicBoolean verdictBegun) {

  public static Attempt start(Call call, String validator) {
    return new Attempt(
        call, validator, call.deadline().now(), new ConnectionWait(), new AtomicBoolean());
  }

  /** The same attempt, with a changed copy of its call. */
  public Attempt with(Call changed) {
    return new Attempt(changed, validator, startedAt, connecting, verdictBegun);
  }

  /** The request is only now being written. Up to so much of its wait is not the validator's. */
  public void noteWritten(long excusedNanos) {
    long waited = Math.min(excusedNanos, now() - sentAt());
    connecting.add(waited);
    call.deadline().connecting().add(waited);
  }

  /**
   * When the validator's time began. Until the request is written that is the attempt's start, so a
   * validator that takes no connection still times out.
   */
  public long sentAt() {
    return startedAt + connecting.nanos();
  }

  /** The timeout, or what was left of the deadline at {@link #sentAt} if that is less. */
  public long budgetNanos() {
    return call.deadline().budgetAt(sentAt());
  }

  public long now() {
    return call.deadline().now();
  }

  public long remaining() {
    return sentAt() + budgetNanos() - now();
  }
}
