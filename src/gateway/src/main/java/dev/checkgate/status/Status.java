package dev.checkgate.status;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.core.metrics.Result;
import dev.checkgate.telemetry.Tally;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The gateway as of the latest sample, with each route's history. No event loop takes its lock. */
public final class Status {
  private record Sampled(RouteWatch watch, Report.Summary summary, Report.Detail detail) {}

  private static final int MOST_INCIDENTS = 2 * Incidents.MOST;

  private final Tally.Reader unrouted;
  private final LongSupplier clock;
  private final long beganAt;

  private Map<String, Sampled> routes = Map.of();
  private String worst = "";
  private Report.@Nullable Gateway gateway;
  private long cpuNanos;

  public Status(Tally unrouted, LongSupplier nanoClock) {
    this.unrouted = unrouted.reader();
    this.clock = nanoClock;
    this.beganAt = nanoClock.getAsLong();
  }

  /** Takes a sample of these routes, and forgets any others. */
  public synchronized void sample(Instance instance, List<WatchedRoute> current) {
    double uptime = NANOSECONDS.toMillis(clock.getAsLong() - beganAt) / 1e3;
    var tick = new Tick(uptime, gateway == null ? 0 : uptime - gateway.uptime());
    Map<String, Sampled> next = new LinkedHashMap<>();
    var strays = new Counts<>(tick.seconds(), unrouted.take());
    // With one route, a request for any other path was meant for it.
    Map<Result, Long> adopted = current.size() == 1 ? strays.each() : Map.of();
    for (WatchedRoute route : current) {
      Sampled before = routes.get(route.name());
      RouteWatch watch =
          before != null && before.watch().tally.equals(route.tally())
              ? before.watch()
              : new RouteWatch(route.tally(), clock);
      Report.Detail detail = watch.sample(route, tick, instance.phase(), adopted);
      var summary =
          new Report.Summary(
              route.name(), route.serves(), detail.verdict().kind(), detail.checks());
      next.put(route.name(), new Sampled(watch, summary, detail));
    }
    routes = next;
    worst = worst();
    sampleGateway(instance, tick, strays.total());
  }

  /**
   * @param route the one to describe; for any other text, the one doing worst
   * @param cursor that of an earlier report, whose points are then left out
   */
  synchronized Report report(String route, String cursor) {
    Sampled shown = routes.getOrDefault(route, routes.get(worst));
    return new Report(
        Objects.requireNonNull(gateway, "No sample has been taken"),
        routes.values().stream()
            .map(Sampled::summary)
            .sorted(comparing(each -> !each.verdict().isTrouble()))
            .toList(),
        shown == null ? null : shown.detail(),
        shown == null ? null : shown.watch().history.after(cursor),
        incidents());
  }

  /** The worst few of all routes. The latest to end comes first. */
  private List<Report.RouteIncident> incidents() {
    return routes.values().stream()
        .map(Sampled::detail)
        .flatMap(
            route ->
                route.incidents().stream()
                    .map(each -> new Report.RouteIncident(route.name(), each)))
        .sorted(comparingLong(each -> -each.incident().lost()))
        .limit(MOST_INCIDENTS)
        .sorted(comparingDouble(each -> -each.incident().until()))
        .toList();
  }

  private void sampleGateway(Instance instance, Tick tick, long strays) {
    double perSecond = tick.seconds() == 0 ? 0 : 1 / tick.seconds();
    gateway =
        new Report.Gateway(
            instance.name(),
            instance.phase(),
            Math.round(instance.time().toEpochMilli() - 1e3 * tick.uptime()) / 1e3,
            tick.uptime(),
            Math.min(1, (instance.cpuNanos() - cpuNanos) / 1e9 * perSecond),
            instance.bodyMemory(),
            instance.connections(),
            Math.round(strays * perSecond),
            instance.reloadRefused());
    cpuNanos = instance.cpuNanos();
  }

  /** A tie keeps the same route, so that the page stays still. */
  private String worst() {
    return routes.values().stream()
        .map(Sampled::summary)
        .max(comparingInt(Status::severity).thenComparing(route -> route.name().equals(worst)))
        .map(Report.Summary::name)
        .orElse("");
  }

  /** Idle, then busy, then in trouble by the tenths of its checks that are lost. */
  private static int severity(Report.Summary route) {
    Report.Checks checks = route.checks();
    if (!route.verdict().isTrouble()) {
      return checks.count() == 0 ? 0 : 1;
    }
    return 2
        + (int) Math.ceil(10.0 * (checks.count() - checks.onTime()) / Math.max(1, checks.count()));
  }
}
