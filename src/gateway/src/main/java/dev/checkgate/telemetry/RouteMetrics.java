package dev.checkgate.telemetry;

import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.cache.AnswerCache;
import dev.checkgate.check.CacheUse;
import dev.checkgate.core.Cause;
import dev.checkgate.core.metrics.GaugeSet;
import dev.checkgate.core.metrics.PermitMetrics;
import dev.checkgate.core.metrics.Result;
import dev.checkgate.core.metrics.TallyMetrics;
import dev.checkgate.group.Group;
import dev.checkgate.quota.FleetQuota;
import dev.checkgate.route.Route;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a route serves, how its checks ended, and the state of its quota, blocking check and cache.
 *
 * @param backup null unless the route has one
 * @param quota null unless the rate limit is the fleet's
 * @param blocking null unless a blocking check is loaded
 * @param cache null unless the route has a ttl
 */
public record RouteMetrics(
    Route route,
    Tally tally,
    Group group,
    @Nullable Group backup,
    @Nullable FleetQuota quota,
    @Nullable BlockingRunner blocking,
    @Nullable AnswerCache cache)
    implements MeterBinder {
  /** Its validators, and then any backup. */
  public List<Group> groups() {
    return backup == null ? List.of(group) : List.of(group, backup);
  }

  /** All that the route's meters are made from. */
  List<@Nullable Object> inputs() {
    return Arrays.asList(
        route.path(),
        route.methods(),
        route.sla(),
        route.classifier().hasPriorities(),
        tally,
        group,
        backup,
        quota,
        blocking,
        cache);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    var counters = new TallyMetrics(registry, RouteMeters.tagsOf(route.name()), tally.counts());
    counters.bindOutcomes(Result::isPossible);
    counters.alsoAs("cpu.refusals", Cause.CPU);
    counters.alsoAs("body.refusals", Cause.MEMORY);
    if (route.classifier().hasPriorities()) {
      counters.bindPriorities();
    }
    var gauges = new GaugeSet(registry, RouteMeters.tagsOf(route.name()));
    gauges.add(
        "route.info",
        "The route's path and methods",
        () -> 1,
        "path",
        route.path().toString(),
        "methods",
        route.methods().toString());
    PermitMetrics.bindSla(gauges, route.sla());
    if (backup != null) {
      gauges.add("backup.limit", "The backup's adaptive limit", backup.permits()::limit);
    }
    if (quota != null) {
      gauges.add(
          "quota.shared",
          "1 while Redis shares out the rate limit, 0 while this instance keeps to its own share",
          () -> quota.isShared() ? 1 : 0);
    }
    if (blocking != null) {
      gauges.add("blocking.busy", "Threads inside a blocking check", blocking::busy);
    }
    if (cache != null) {
      gauges.add("cache.held.bytes", "Bytes that the cache holds", cache::bytes);
      for (CacheUse use : CacheUse.values()) {
        FunctionCounter.builder(
                "checkgate.cache.checks", tally, all -> all.cacheUses().getOrDefault(use, 0L))
            .description("Checks that came to the cache, by what it did for them")
            .tags(RouteMeters.tagsOf(route.name()).and("result", use.label()))
            .register(registry);
      }
    }
  }
}
