package dev.checkgate.core.limit;

/** How lately checks have found no free permit. */
final class Demand {
  /** A limit that is in use for so many timeouts, with no gap, proves an overload. */
  static final double PROOF = 8;

  /** Few checks reach a limit only now and then. A gap is over so many timeouts or calls. */
  static final double GAP = 4;

  // After its use, a limit is kept at hand for so many timeouts, and at least so many calls.
  private static final double KEPT = 1.5;
  private static final double KEPT_IF_PROVEN = 40;
  private static final double KEPT_CALLS = 30;

  private double reachedAt = AdaptiveLimit.NEVER;
  private double since;
  private long callsSince;

  void restart(double now) {
    since = now;
    reachedAt = now;
    callsSince = 0;
  }

  /**
   * Notes a check that found no permit, and returns whether that completes a proof.
   *
   * @param settled whether the limit is about where it will stay
   */
  boolean reach(double now, double timeout, boolean settled) {
    double before = settled && now - reachedAt <= GAP * timeout ? since : now;
    restart(now);
    since = before;
    return now - since > PROOF * timeout;
  }

  void addCall() {
    callsSince++;
  }

  /** Whether the limit is holding checks back. */
  boolean isInUse(double now, double timeout) {
    return now - reachedAt < (callsSince < GAP ? GAP : 1) * timeout;
  }

  /** Whether it did so lately that a queue is still taken for the same overload. */
  boolean isRecent(double now, double timeout, Evidence evidence) {
    return callsSince < KEPT_CALLS
        || now - reachedAt < (evidence == Evidence.PROOF ? KEPT_IF_PROVEN : KEPT) * timeout;
  }

  boolean isForgotten(double now) {
    return now - reachedAt > AdaptiveLimit.MEMORY_SECONDS;
  }
}
