package dev.checkgate.telemetry;

import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.group.Group;
import dev.checkgate.quota.FleetQuota;
import dev.checkgate.route.Route;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a route serves, how its checks ended, and the state of its quota and its blocking check.
 *
 * @param quota null unless the rate limit is the fleet's
 * @param blocking null unless a blocking check is loaded
 */
public record RouteMetrics(
    Route route,
    Tally tally,
    Group group,
    @Nullable FleetQuota quota,
    @Nullable BlockingRunner blocking)
    implements MeterBinder {
  /** All that the route's meters are made from. */
  List<@Nullable Object> inputs() {
    return Arrays.asList(
        route.path(),
        route.methods(),
        route.sla(),
        route.classifier().hasPriorities(),
        tally,
        group,
        quota,
        blocking);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    var counters = new TallyMetrics(registry, route.name(), tally);
    counters.bindOutcomes();
    if (route.classifier().hasPriorities()) {
      counters.bindPriorities();
    }
    var gauges = new GaugeSet(registry, GaugeSet.tagsOf(route.name()));
    gauges.add(
        "route.info",
        "The route's path and methods",
        () -> 1,
        "path",
        route.path().toString(),
        "methods",
        route.methods().toString());
    gauges.add(
        "sla.seconds",
        "The time in which every check is to be answered",
        () -> route.sla().toNanos() / 1e9);
    if (quota != null) {
      gauges.add(
          "quota.shared",
          "1 while Redis shares out the rate limit, 0 while this instance keeps to its own share",
          () -> quota.isShared() ? 1 : 0);
    }
    if (blocking != null) {
      gauges.add("blocking.busy", "Threads inside a blocking check", blocking::busy);
    }
  }
}
