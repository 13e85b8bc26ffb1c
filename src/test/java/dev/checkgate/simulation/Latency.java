package dev.checkgate.simulation;

import java.util.Arrays;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** How many seconds of work a check is, for the kinds of validator under test. */
@SuppressWarnings("ImmutableEnumChecker") // Nothing changes after construction.
enum Latency {
  FAST(random -> random.nextDouble(0.004, 0.006)),
  USUAL(random -> random.nextDouble(0.1, 0.2)),
  NARROW(random -> random.nextDouble(0.148, 0.152)),
  SLOW(random -> random.nextDouble(0.195, 0.230)),
  BORDERLINE(random -> random.nextDouble(0.18, 0.28)),
  LONG_TAILED(random -> 0.1 * Math.exp(0.6 * random.nextGaussian())),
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
