package dev.checkgate.status;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** How often each thing happened in a stretch of time. What did not happen has no entry. */
record Counts<K>(double seconds, Map<K, Long> each) {
  /** Fewer failures than this may be chance, whatever their share. */
  private static final int FEWEST_FAILURES = 3;

  private static final double TOLERATED_SHARE = 0.01;

  /** Whether so many failures are worth reporting. */
  static boolean areTooMany(long failures, long all) {
    return failures >= FEWEST_FAILURES && failures > TOLERATED_SHARE * all;
  }

  long total() {
    return sum(key -> true);
  }

  long sum(Predicate<K> test) {
    return each.entrySet().stream()
        .filter(entry -> test.test(entry.getKey()))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  float perSecond(Predicate<K> test) {
    return seconds == 0 ? 0 : Math.round(100 * sum(test) / seconds) / 100f;
  }

  /** The commonest value of a property, among the keys that pass the test. */
  <V> Optional<V> commonest(Predicate<K> test, Function<K, V> property) {
    return each.entrySet().stream()
        .filter(entry -> test.test(entry.getKey()))
        .collect(
            groupingBy(entry -> property.apply(entry.getKey()), summingLong(Map.Entry::getValue)))
        .entrySet()
        .stream()
        // Ties go the same way at every sample.
        .max(
            Map.Entry.<V, Long>comparingByValue().thenComparing(entry -> entry.getKey().toString()))
        .map(Map.Entry::getKey);
  }
}
