package dev.checkgate.status;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Cuts counts that only rise into samples. */
final class Differences<K> {
  private final Supplier<Map<K, Long>> totals;
  private Map<K, Long> before;

  Differences(Supplier<Map<K, Long>> totals) {
    this.totals = totals;
    this.before = totals.get();
  }

  /** What was counted since the last call. A total that starts anew is left out once. */
  Counts<K> take(Tick tick) {
    Map<K, Long> now = totals.get();
    Map<K, Long> fresh = new HashMap<>(now);
    fresh.replaceAll((key, count) -> count - before.getOrDefault(key, 0L));
    fresh.values().removeIf(count -> count <= 0);
    before = now;
    return new Counts<>(tick.seconds(), Map.copyOf(fresh));
  }
}
