package dev.checkgate.simulation;

import java.util.Arrays;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** How many seconds of work a check is, for the kinds of validator under test. */
@SuppressWarnings("ImmutableEnumChecker") // Nothing changes after construction.
enum Latency {
  FAST(random -> random.nextDouble(0.004, 0.006)),
  QUICK(random -> random.nextDouble(0.008, 0.012)),
  BRISK(random -> random.nextDouble(0.02, 0.06)),
  MEDIUM(random -> random.nextDouble(0.03, 0.09)),
  USUAL(random -> random.nextDouble(0.1, 0.2)),
  NARROW(random -> random.nextDouble(0.148, 0.152)),
  SLOW(random -> random.nextDouble(0.195, 0.230)),
  BORDERLINE(random -> random.nextDouble(0.18, 0.28)),
  MOSTLY_LATE(random -> random.nextDouble(0.21, 0.33)),
  /** A language model, for a timeout of seconds. */
  SECONDS(random -> random.nextDouble(1.8, 2.2)),
  LONG_TAILED(random -> 0.1 * Math.exp(0.6 * random.nextGaussian())),
  // For the comparison alone.
  SKEWED(random -> 0.025 * Math.exp(0.3 * random.nextGaussian())),
  WIDE(random -> random.nextDouble(0.04, 0.18)),
  TIGHT(random -> random.nextDouble(0.165, 0.195)),
  /** A cache that four calls in five hit. */
  BIMODAL(random -> random.nextInt(5) > 0 ? 0.02 : random.nextDouble(0.15, 0.2));

  private static final int SAMPLES = 50_000;

  private final ToDoubleFunction<Random> work;

  private final double mean;
  private final double[] sorted;

  Latency(ToDoubleFunction<Random> work) {
    this.work = work;
    Random random = new Random(1);
    sorted =
        DoubleStream.generate(() -> work.applyAsDouble(random)).limit(SAMPLES).sorted().toArray();
    mean = Arrays.stream(sorted).average().orElseThrow();
  }

  double next(Random random) {
    return work.applyAsDouble(random);
  }

  double mean() {
    return mean;
  }

  /** The share that beats the timeout when nothing queues. */
  double inTime() {
    return inTimeAt(1);
  }

  /** The share that beats the timeout when the work takes so many times longer. */
  double inTimeAt(double slowdown) {
    int found = Arrays.binarySearch(sorted, World.TIMEOUT_SECONDS / slowdown);
    return (double) (found < 0 ? -found - 1 : found) / SAMPLES;
  }
}
