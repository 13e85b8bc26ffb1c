package dev.checkgate.admission;

/** Notices that answers have stopped, and remembers how they were coming until then. */
final class Pulse {
  private static final double SMOOTHING_TIME = 0.5;
  private static final double MEMORY_TIME = 10;

  private int misses;
  private double missingSince;
  private double firstMissAt;
  private double answeredAt = Double.NEGATIVE_INFINITY;
  private double rate;
  private double useful;
  private double peakRate;
  private double peakUseful;
  private double newestSentAt = Double.NEGATIVE_INFINITY;
  private double newestLatency;

  void answered(double latency, double now) {
    misses = 0;
    double gap = Math.max(0, now - answeredAt);
    answeredAt = now;
    double kept = Math.exp(-gap / SMOOTHING_TIME);
    rate = rate * kept + 1 / SMOOTHING_TIME;
    useful = useful * kept + latency / SMOOTHING_TIME;
    double remembered = 1 - Math.min(1, gap) / MEMORY_TIME;
    peakRate = Math.max(rate, peakRate * remembered);
    peakUseful = Math.max(useful, peakUseful * remembered);
    if (now - latency > newestSentAt) {
      newestSentAt = now - latency;
      newestLatency = (newestLatency + latency) / 2;
    }
  }

  /**
   * Returns whether the misses in a row are now too many for chance, and too spread out for one
   * stall of the gateway, whose timeouts all come at once.
   */
  boolean missed(double latency, double usualMissShare, double now) {
    if (misses++ == 0) {
      missingSince = now - latency;
      firstMissAt = now;
    }
    return misses * (1 - usualMissShare) >= 10 && now - missingSince >= 4.0 / 3;
  }

  /** What worked before a collapse is no guide to the next one. */
  void forgetPeaks() {
    peakRate = rate;
    peakUseful = useful;
  }

  void forgetMisses() {
    misses = 0;
  }

  /** Little's law, answers a second times their latency: the calls in flight that were of use. */
  double useful() {
    return useful;
  }

  /** The most calls in flight that lately worked, with those that are lost at any load. */
  double lastWorking(double usualMissShare) {
    return peakUseful + peakRate * usualMissShare / Math.max(0.1, 1 - usualMissShare);
  }

  /** Whether calls are now missing far faster than they were ever answered. */
  boolean isSurge(double usualMissShare, double now) {
    double missRate = (misses - 5) / Math.max(1.0 / 3, now - firstMissAt);
    return peakRate > 0 && missRate * (1 - usualMissShare) > 1.4 * peakRate;
  }

  /**
   * Behind a growing queue, the last calls to get through only just make it. Before a hang they are
   * as quick as any.
   */
  boolean endedInAQueue() {
    return newestLatency > 0.88;
  }
}
