package dev.checkgate.status;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/**
 * The latest samples, on which a judgement rests. Three are plenty at a thousand checks a second
 * and say nothing at one, so it reaches further back while it holds few.
 */
final class Window<K> {
  private static final int FEWEST_SAMPLES = 3;
  private static final int SILENT_SAMPLES = 10;

  private final int fewestCounted;
  private final int mostCounted;
  private final int mostSamples;
  private final ArrayDeque<Counts<K>> samples = new ArrayDeque<>();
  private long counted;
  private int emptyInARow;
  private double busyRate;

  private Window(int fewestCounted, int mostCounted, int mostSamples) {
    this.fewestCounted = fewestCounted;
    this.mostCounted = mostCounted;
    this.mostSamples = mostSamples;
  }

  /** Lets go of a busy second as soon as it can, to follow a change quickly. */
  static <K> Window<K> ofAtMost(int counted, int mostSamples) {
    return new Window<>(0, counted, mostSamples);
  }

  /** Keeps a busy second until enough has come after it. */
  static <K> Window<K> ofAtLeast(int counted, int mostSamples) {
    return new Window<>(counted, counted, mostSamples);
  }

  void add(Counts<K> sample) {
    samples.addLast(sample);
    counted += sample.total();
    busyRate = sample.total() == 0 ? busyRate : (double) counted / samples.size();
    emptyInARow = sample.total() == 0 ? Math.min(SILENT_SAMPLES, emptyInARow + 1) : 0;
    while (samples.size() > FEWEST_SAMPLES && canSpareOldest()) {
      counted -= samples.removeFirst().total();
    }
  }

  Counts<K> sum() {
    Map<K, Long> sums = new HashMap<>();
    samples.forEach(sample -> sample.each().forEach((key, n) -> sums.merge(key, n, Long::sum)));
    return new Counts<>(samples.stream().mapToDouble(Counts::seconds).sum(), sums);
  }

  /**
   * Whether nothing has happened for so long, by its last rate, that it says little of the present.
   */
  boolean isSilent() {
    return emptyInARow == SILENT_SAMPLES
        || (emptyInARow >= FEWEST_SAMPLES && emptyInARow * busyRate >= SILENT_SAMPLES);
  }

  void clear() {
    samples.clear();
    counted = 0;
  }

  private boolean canSpareOldest() {
    long oldest = samples.getFirst().total();
    return oldest == 0
        || samples.size() > mostSamples
        || (counted > mostCounted && counted - oldest >= fewestCounted);
  }
}
