package dev.checkgate.simulation;

import java.util.Random;
import java.util.function.ToDoubleFunction;

/** How many seconds of work a check is, for the kinds of validator under test. */
enum Latency {
  FAST(random -> random.nextDouble(0.004, 0.006)),
  USUAL(random -> random.nextDouble(0.1, 0.2)),
  NARROW(random -> random.nextDouble(0.148, 0.152)),
  SLOW(random -> random.nextDouble(0.195, 0.230)),
  BORDERLINE(random -> random.nextDouble(0.18, 0.28)),
  LONG_TAILED(random -> 0.1 * Math.exp(0.6 * random.nextGaussian())),
  FAST_LONG_TAILED(random -> 0.005 * Math.exp(random.nextGaussian()));

  private static final int SAMPLES = 50_000;

  @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
  private final ToDoubleFunction<Random> work;

  private final double mean;
  private final double inTime;

  Latency(ToDoubleFunction<Random> work) {
    this.work = work;
    Random random = new Random(1);
    double sum = 0;
    int quick = 0;
    for (int i = 0; i < SAMPLES; i++) {
      double seconds = work.applyAsDouble(random);
      sum += seconds;
      quick += seconds < World.TIMEOUT_SECONDS ? 1 : 0;
    }
    mean = sum / SAMPLES;
    inTime = (double) quick / SAMPLES;
  }

  double next(Random random) {
    return work.applyAsDouble(random);
  }

  double mean() {
    return mean;
  }

  /** The share that beats the timeout when nothing queues. */
  double inTime() {
    return inTime;
  }
}
