package dev.checkgate.bench.harness;

import java.util.List;
import java.util.Locale;

/** The experiments. */
enum Scenario {
  /** Rising rates against a validator without limits. */
  SWEEP,
  /** Load from the moment a fresh process says it is healthy. */
  COLD,
  /** More load than the validator can take, while its capacity changes. */
  OVERLOAD,
  /** Rising rates with a blocking check in the process instead of a validator. */
  BLOCKING;

  static final int COLD_RATE = 2000;
  static final int OVERLOAD_RATE = 2000;
  static final List<Integer> OVERLOAD_WORKERS = List.of(150, 75, 600);
  private static final double MEAN_CHECK_SECONDS = 0.150;

  /** The most on-time answers a second that any gateway could get from so many workers. */
  static double possible(int workers) {
    return Math.min(OVERLOAD_RATE, workers / MEAN_CHECK_SECONDS);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
