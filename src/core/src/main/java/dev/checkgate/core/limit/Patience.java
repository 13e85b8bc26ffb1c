package dev.checkgate.core.limit;

/**
 * How long trouble must last to be taken for an overload: twice as long as any that has lately
 * passed by itself.
 */
final class Patience {
  // In timeouts. Trouble that took much longer than the most was an outage, and teaches nothing.
  static final double LEAST = 1.5;
  static final double MOST = 8;

  private double longest;
  private double passedAt;

  void passed(double seconds, double now, double timeout) {
    if (seconds > 0 && seconds < LEAST * MOST * timeout && seconds > remembered(now)) {
      longest = seconds;
      passedAt = now;
    }
  }

  double seconds(double now, double timeout) {
    return Math.max(LEAST * timeout, Math.min(MOST * timeout, 2 * remembered(now)));
  }

  private double remembered(double now) {
    return longest / (1 + Math.abs(now - passedAt) / AdaptiveLimit.MEMORY_SECONDS);
  }
}
