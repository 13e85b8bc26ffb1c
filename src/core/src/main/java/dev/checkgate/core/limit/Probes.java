package dev.checkgate.core.limit;

import java.util.function.DoubleSupplier;

/**
 * When and how far the load is lowered to measure the baseline. The wall clock says when, so limits
 * that share a validator probe together. Alone, one of many could not empty its queue.
 */
final class Probes {
  /** The share of time that probes take. Each lasts one timeout. */
  private static final double DUTY = 0.11;

  /** Stepping by the golden ratio falls into step with no rhythm of the validator's. */
  private static final double STEP = 0.6180339887498949;

  // The share of the load that a probe takes away: enough for the queue, and more from
  // a small limit, which its checks seldom fill.
  static final double LEAST_DEPTH = 0.13;
  private static final double MOST_DEPTH = 0.6;

  private static final double DEPTH_IF_SMALL = 0.15;

  private final Baseline baseline;
  private final DoubleSupplier wallClock;
  private Sample pooled = new Sample();
  private double depth;

  /** A probe that finds a better baseline may not have been deep enough to find the best. */
  private double leastDepth;

  Probes(Baseline baseline, DoubleSupplier wallClock) {
    this.baseline = baseline;
    this.wallClock = wallClock;
  }

  boolean isDue(double timeout) {
    double turns = Math.floor(wallClock.getAsDouble() / timeout) * STEP;
    return turns - Math.floor(turns) < DUTY;
  }

  void plan(double queue, double limit) {
    double needed =
        Math.max(LEAST_DEPTH, queue / (1 + queue)) + DEPTH_IF_SMALL / Math.max(1, limit);
    depth = Math.min(MOST_DEPTH, Math.max(baseline.isGuess() ? MOST_DEPTH : leastDepth, needed));
  }

  double depth() {
    return depth;
  }

  /** A small limit pools several probes. */
  void learn(Sample seen) {
    pooled.add(seen);
    if (pooled.hasAnswers() && pooled.calls() >= Baseline.FEW_ANSWERS) {
      leastDepth = baseline.learnFromProbe(pooled) < 0 ? 2 * depth : 0;
      pooled = new Sample();
    }
  }
}
