package dev.checkgate.status;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.checkgate.core.guard.Serializer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Finds one route's heaviest callers over the last few seconds, in bounded memory. Callers' names
 * must not become metric labels, so the status page gets them from here.
 */
final class HeaviestCallers {
  private static final int MOST_COUNTED = 512;
  private static final int SHOWN = 5;
  private static final long WINDOW_NANOS = SECONDS.toNanos(3);

  /**
   * One caller's figures.
   *
   * @param onTime the share of its checks
   * @param validatorTime its share of the time that the route's checks spent at validators
   */
  record Row(String caller, double perSecond, double onTime, double validatorTime) {}

  private final Serializer updates = new Serializer();
  private final LongSupplier clock;
  private final Map<String, Count> callers = new HashMap<>();
  private Count all = new Count();
  private long openedAt;
  private volatile List<Row> last = List.of();

  HeaviestCallers(LongSupplier nanoClock) {
    this.clock = nanoClock;
    this.openedAt = nanoClock.getAsLong();
  }

  void add(String caller, boolean onTime, long nanos) {
    updates.offer(() -> count(caller, onTime, nanos));
  }

  private void count(String caller, boolean onTime, long nanos) {
    advance();
    if (callers.size() >= MOST_COUNTED) {
      heaviestFirst()
          .skip(MOST_COUNTED / 2)
          .map(Map.Entry::getKey)
          .toList()
          .forEach(callers::remove);
    }
    callers.computeIfAbsent(caller, absent -> new Count()).add(onTime, nanos);
    all.add(onTime, nanos);
  }

  /** For the last whole window. */
  List<Row> rows() {
    updates.offer(this::advance);
    return last;
  }

  private void advance() {
    long windows = (clock.getAsLong() - openedAt) / WINDOW_NANOS;
    if (windows > 0) {
      last =
          windows > 1
              ? List.of()
              : heaviestFirst()
                  .limit(SHOWN)
                  .map(each -> row(each.getKey(), each.getValue()))
                  .toList();
      openedAt += windows * WINDOW_NANOS;
      callers.clear();
      all = new Count();
    }
  }

  private Row row(String caller, Count count) {
    return new Row(
        caller,
        1e9 * count.checks / WINDOW_NANOS,
        (double) count.onTime / count.checks,
        count.shareOfTime(all));
  }

  /** A flood that is all shed takes no time, and a few slow checks take much, so both count. */
  private Stream<Map.Entry<String, Count>> heaviestFirst() {
    return callers.entrySet().stream()
        .sorted(
            Map.Entry.comparingByValue(
                Comparator.comparingDouble(
                    count -> -(count.shareOfTime(all) + (double) count.checks / all.checks))));
  }

  private static final class Count {
    long checks;
    long onTime;
    long nanos;

    void add(boolean wasOnTime, long validatorNanos) {
      checks++;
      onTime += wasOnTime ? 1 : 0;
      nanos += validatorNanos;
    }

    double shareOfTime(Count all) {
      return (double) nanos / Math.max(1, all.nanos);
    }
  }
}
