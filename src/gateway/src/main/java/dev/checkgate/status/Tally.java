package dev.checkgate.status;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/** Counts one route's checks between two samples. Event loops add to it, and the sampler takes. */
final class Tally {
  private static final long UNIT_NANOS = MICROSECONDS.toNanos(100);
  private static final long MOST_UNITS = DAYS.toNanos(1) / UNIT_NANOS;

  /** The percentiles are null if no valid check got an answer or a refusal. */
  record Taken(Counts<Result> results, @Nullable Float p50Ms, @Nullable Float p99Ms) {}

  private final AtomicLongArray results = new AtomicLongArray(Result.COUNT);
  // The metrics' buckets end at three times the SLA. This has no end that a check can reach.
  private final Recorder latency = new Recorder(1, MOST_UNITS, 2);
  private final HeaviestCallers callers;
  private @Nullable Histogram spare;

  Tally(LongSupplier nanoClock) {
    callers = new HeaviestCallers(nanoClock);
  }

  void add(Call call, @Nullable Outcome outcome) {
    Result result = Result.of(call, outcome);
    results.incrementAndGet(result.index());
    if (outcome != null && result.isValid()) {
      latency.recordValue(
          Math.max(0, Math.min(MOST_UNITS, call.deadline().elapsed() / UNIT_NANOS)));
    }
    String caller = call.standing().caller();
    if (caller != null && result.isValid()) {
      callers.add(caller, result.isOnTime(), call.timeline().validatorNanos());
    }
  }

  /** Takes what was counted since the last call, so many seconds ago. */
  Taken take(double seconds) {
    Map<Result, Long> counts = new HashMap<>();
    for (int i = 0; i < results.length(); i++) {
      if (results.get(i) > 0) {
        counts.put(Result.at(i), results.getAndSet(i, 0));
      }
    }
    spare = latency.getIntervalHistogram(spare);
    return new Taken(new Counts<>(seconds, counts), millis(spare, 50), millis(spare, 99));
  }

  List<HeaviestCallers.Row> heaviestCallers() {
    return callers.rows();
  }

  private static @Nullable Float millis(Histogram times, double percentile) {
    if (times.getTotalCount() == 0) {
      return null;
    }
    // The middle of the bucket: its top would put checks that were just in time over the SLA.
    long units = times.medianEquivalentValue(times.getValueAtPercentile(percentile));
    return (float) (units * UNIT_NANOS / 1e6);
  }
}
