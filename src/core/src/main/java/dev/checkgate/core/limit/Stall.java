package dev.checkgate.core.limit;

/** The run of timeouts among the calls that were sent after the newest one to be answered. */
final class Stall {
  /** So many calls in a row, beyond the usual loss. */
  private static final double RUN = 10;

  /** Nothing bounds the backlog of a surge, so its stall gets only this share of a timeout. */
  private static final double SURGE_SPAN = 0.3;

  /** A call that had this share of the timeout had time enough, however slow the validator. */
  private static final double FAIR_TIME = 0.9;

  /** Behind a growing backlog, the last answers take at least this share of their budget. */
  private static final double BARELY = 0.65;

  /** New connections or a collection can make all calls this late. */
  private static final double HICCUP_SECONDS = 0.25;

  private final Baseline baseline;

  /** No call that was sent after this has ended. */
  private double awaitedSince = AdaptiveLimit.NEVER;

  private double answeredSentAt = AdaptiveLimit.NEVER;
  private double lastLatency;
  private double lastBudget;
  private int calls;
  private boolean overlapped;
  private boolean surge;
  private double since;
  private double until;

  Stall(Baseline baseline) {
    this.baseline = baseline;
  }

  void sent(Ticket call) {
    awaitedSince = call.load > 1 ? awaitedSince : call.sentAt;
  }

  void ended(Ticket call) {
    awaitedSince = Math.max(awaitedSince, call.sentAt);
  }

  /** Whether all recent calls are late. With a long timeout, this shows well before they end. */
  boolean isOverdue(double now) {
    return now - awaitedSince > baseline.usual().tail() + HICCUP_SECONDS;
  }

  void answered(Ticket call, double latency) {
    if (call.sentAt >= answeredSentAt) {
      answeredSentAt = call.sentAt;
      lastLatency += (latency - lastLatency) / 2;
      lastBudget = call.budget;
      calls = call.sentAt < since ? calls : 0;
    }
  }

  void timedOut(Ticket call, double latency, double timeout) {
    if (call.sentAt > answeredSentAt
        && latency >= Math.min(baseline.usual().tail(), FAIR_TIME * timeout)) {
      overlapped = call.load > 1 || (calls > 0 && overlapped);
      surge = call.surge || (calls > 0 && surge);
      since = calls++ == 0 ? call.sentAt : since;
      until = call.sentAt;
    }
  }

  /** Calls that time out one at a time cannot have been a queue. */
  boolean outlasts(double patience, double timeout) {
    return overlapped
        && calls * (1 - baseline.usual().missed()) >= RUN
        && span() >= (surge ? SURGE_SPAN * timeout : patience);
  }

  boolean followsASurge() {
    return surge;
  }

  boolean followsAQueue() {
    return lastLatency
        > Math.max(BARELY * lastBudget, Math.min(FAIR_TIME * lastBudget, baseline.usual().tail()));
  }

  int calls() {
    return calls;
  }

  /** When the first of them was sent. */
  double since() {
    return since;
  }

  /** The seconds over which they were sent. */
  double span() {
    return calls > 0 ? until - since : 0;
  }

  void forget() {
    calls = 0;
  }
}
