package dev.checkgate.core.limit;

/**
 * Tells a surge from a slowdown. Both put more calls in flight, but only a surge sends them faster.
 */
final class Pace {
  // A surge is a factor and so many calls more than any pace that went well.
  private static final double SURGE = 1.3;
  private static final double SURGE_CALLS = 4;

  private static final double MEMORY_SECONDS = 300;

  /** About the calls of the last half timeout. */
  private double calls;

  private double shown;
  private double countedAt = AdaptiveLimit.NEVER;

  void add(Ticket call, double timeout) {
    double elapsed = Math.max(0, call.sentAt - countedAt);
    countedAt = call.sentAt;
    calls = calls * Math.exp(-2 * elapsed / timeout) + 1;
    shown *= Math.max(0, 1 - elapsed / MEMORY_SECONDS);
    call.pace = calls;
  }

  void wentWell(Ticket call) {
    shown = Math.max(shown, call.pace);
  }

  /** For after a drain, in which an open breaker may have refused calls at any pace. */
  void forget() {
    calls = 0;
  }

  boolean isSurge() {
    return calls > SURGE * shown + SURGE_CALLS;
  }
}
