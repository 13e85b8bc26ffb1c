package dev.checkgate.status;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.core.metrics.Result;
import dev.checkgate.telemetry.Tally;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/** Cuts one route's tally into samples, and adds what it lacks: percentiles and callers. */
final class Intervals {
  private static final long UNIT_NANOS = MICROSECONDS.toNanos(100);
  private static final long MOST_UNITS = DAYS.toNanos(1) / UNIT_NANOS;

  /** The percentiles are null if no valid check got an answer or a refusal. */
  record Taken(Counts<Result> results, @Nullable Float p50Ms, @Nullable Float p99Ms) {}

  private final Tally.Reader results;
  // The metrics' buckets end at three times the SLA. This has no end that a check can reach.
  private final Recorder latency = new Recorder(1, MOST_UNITS, 2);
  private final HeaviestCallers callers;
  private @Nullable Histogram spare;

  Intervals(Tally tally, LongSupplier nanoClock) {
    results = tally.reader();
    callers = new HeaviestCallers(nanoClock);
    tally.setObserver(this::observe);
  }

  /** This is all of the status page that runs on a check. */
  private void observe(Call call, Result result, long elapsedNanos) {
    if (!result.isValid()) {
      return;
    }
    if (result.kind() != Result.Kind.ABANDONED) {
      latency.recordValue(Math.max(0, Math.min(MOST_UNITS, elapsedNanos / UNIT_NANOS)));
    }
    String caller = call.standing().caller();
    if (caller != null) {
      callers.add(caller, result.isOnTime(), call.timeline().validatorNanos());
    }
  }

  /**
   * Takes what was counted since the last call, so many seconds ago.
   *
   * @param strays requests that had no route, and count as this one's
   */
  Taken take(double seconds, Map<Result, Long> strays) {
    Map<Result, Long> counts = results.take();
    strays.forEach((result, count) -> counts.merge(result, count, Long::sum));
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
