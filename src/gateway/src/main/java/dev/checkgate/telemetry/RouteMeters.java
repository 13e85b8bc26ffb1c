package dev.checkgate.telemetry;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.metrics.TallyMetrics;
import dev.checkgate.route.Route;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the registry in step with the routes, and counts each check under its route. */
public final class RouteMeters implements CheckListener {
  private record Bound(RouteMetrics source, GroupMetrics group, CheckMeters checks) {}

  private final MeterRegistry registry;
  private final Tally unrouted = new Tally();
  private volatile Map<String, Bound> byRoute = Map.of();

  public RouteMeters(MeterRegistry registry) {
    this.registry = registry;
    new TallyMetrics(registry, tagsOf(""), unrouted.counts()).bindAllAsNotFound();
  }

  static Tags tagsOf(String route) {
    return Tags.of("route", route);
  }

  /** The requests whose path has no route. */
  public Tally unrouted() {
    return unrouted;
  }

  /** From now on the registry has the meters of these routes, and of no other. */
  public synchronized void setRoutes(List<RouteMetrics> routes) {
    Map<String, Bound> next = new HashMap<>();
    for (RouteMetrics route : routes) {
      String name = route.route().name();
      next.put(name, bind(route, byRoute.get(name)));
    }
    byRoute.keySet().stream()
        .filter(name -> !next.containsKey(name))
        .forEach(gone -> remove(gone, meter -> true));
    byRoute = next;
  }

  private Bound bind(RouteMetrics source, @Nullable Bound before) {
    Route route = source.route();
    if (before != null) {
      if (before.source().inputs().equals(source.inputs())) {
        before.group().membersChanged();
        return before;
      }
      // Counts go on. A histogram starts again only if its buckets, which follow the SLA, move.
      boolean sameSla = before.source().route().sla().equals(route.sla());
      remove(
          route.name(),
          meter -> !(meter instanceof Counter || (sameSla && meter instanceof Timer)));
    }
    var group = new GroupMetrics(route.name(), source.groups());
    group.bindTo(registry);
    source.bindTo(registry);
    var checks =
        new CheckMeters(registry, route.name(), route.methods(), route.sla(), source.tally());
    return new Bound(source, group, checks);
  }

  private void remove(String route, Predicate<Meter> which) {
    registry.getMeters().stream()
        .filter(meter -> route.equals(meter.getId().getTag("route")) && which.test(meter))
        .forEach(registry::remove);
  }

  /** A change takes meters away before it puts their successors in. */
  synchronized <T> T whileUnchanged(Supplier<T> read) {
    return read.get();
  }

  public synchronized void membersChanged(String route) {
    Bound bound = byRoute.get(route);
    if (bound != null) {
      bound.group().membersChanged();
    }
  }

  /** The last checks of a route that has been removed are not counted. */
  @Override
  public void ended(Call call, @Nullable Outcome outcome) {
    Bound bound = byRoute.get(call.route());
    if (bound != null) {
      bound.checks().ended(call, outcome);
    } else if (call.route().isEmpty()) {
      unrouted.add(call, outcome, call.deadline().elapsed());
    }
  }
}
