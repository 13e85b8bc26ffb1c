package dev.checkgate.check;

import dev.checkgate.core.Deadline;
import dev.checkgate.core.guard.Permit;

/**
 * One try at one validator, as its transport sees it. It is used on the check's loop, and its times
 * are nanoseconds.
 */
public final class Attempt {
  private final Call call;
  private final boolean probe;
  private final long usualNanos;
  private long sentAt;
  private boolean verdictBegun;

  /**
   * @param probe whether it gets a whole budget, however little time its caller has
   * @param usualNanos how long the validator's answers take
   */
  public Attempt(Call call, long startedAt, boolean probe, long usualNanos) {
    this.call = call;
    this.sentAt = startedAt;
    this.probe = probe;
    this.usualNanos = usualNanos;
  }

  public Call call() {
    return call;
  }

  public boolean isProbe() {
    return probe;
  }

  public long usualNanos() {
    return usualNanos;
  }

  /** The request is only now being written. Up to so much of its wait is not the validator's. */
  public void noteWritten(long excusedNanos) {
    long waited = Math.min(excusedNanos, call.deadline().now() - sentAt);
    sentAt += waited;
    Permit permit = call.permit();
    if (permit != null) {
      permit.excuse(waited);
    }
  }

  /** The head of an answer other than a 5xx has come. */
  public void noteVerdictBegun() {
    verdictBegun = true;
    call.onVerdict().run();
  }

  public boolean hasVerdictBegun() {
    return verdictBegun;
  }

  /**
   * When the validator's time began. Until the request is written that is the attempt's start, so a
   * validator that takes no connection still times out.
   */
  public long sentAt() {
    return sentAt;
  }

  /** The time that the validator gets, from {@link #sentAt}. */
  public long budgetNanos() {
    Deadline deadline = call.deadline();
    return probe ? deadline.wholeBudget() : deadline.budgetAt(sentAt);
  }

  public long remaining() {
    return sentAt + budgetNanos() - call.deadline().now();
  }
}
