package dev.checkgate.status;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.checkgate.core.metrics.Result;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One route in one second, for the charts. Hundreds are kept for each route, so it is small.
 *
 * @param at the uptime at its end
 * @param offered valid checks a second
 */
record Point(
    double at,
    float offered,
    float onTime,
    float fallback,
    Refusals refusals,
    @Nullable Float p50Ms,
    @Nullable Float p99Ms,
    float slaMs,
    int inFlight,
    int limit,
    int waiting) {

  static Point of(Tick tick, WatchedRoute route, Intervals.Taken taken) {
    Counts<Result> results = taken.results();
    return new Point(
        tick.uptime(),
        results.perSecond(Result::isValid),
        results.perSecond(Result::isOnTime),
        results.perSecond(Result::isFallback),
        new Refusals(results),
        taken.p50Ms(),
        taken.p99Ms(),
        (float) (route.sla().toNanos() / 1e6),
        route.group().permits().inFlight(),
        route.group().permits().limit(),
        route.group().permits().waiting());
  }

  /** Refusals a second, by reason. A map would take up to five times the memory. */
  static final class Refusals {
    private static final List<String> REASONS =
        Result.ALL.stream().map(Result::reason).filter(Objects::nonNull).distinct().toList();

    private final float[] rates = new float[REASONS.size()];

    Refusals(Counts<Result> results) {
      for (int i = 0; i < rates.length; i++) {
        String reason = REASONS.get(i);
        rates[i] = results.perSecond(result -> reason.equals(result.reason()));
      }
    }

    @JsonValue
    Map<String, Float> byReason() {
      Map<String, Float> seen = new TreeMap<>();
      for (int i = 0; i < rates.length; i++) {
        if (rates[i] > 0) {
          seen.put(REASONS.get(i), rates[i]);
        }
      }
      return seen;
    }
  }
}
