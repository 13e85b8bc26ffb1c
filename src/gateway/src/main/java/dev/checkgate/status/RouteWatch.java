package dev.checkgate.status;

import dev.checkgate.check.CacheUse;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Priority;
import dev.checkgate.core.guard.Permits;
import dev.checkgate.core.metrics.Result;
import dev.checkgate.group.Member;
import dev.checkgate.server.Readiness;
import dev.checkgate.telemetry.Tally;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Follows one route from sample to sample. It lasts as long as the route's tally. */
final class RouteWatch {
  final Tally tally;
  final History history = new History();

  private final Intervals intervals;
  private final Window<Result> window = Window.ofAtMost(100, 30);
  private final Differences<CacheUse> cacheUses;
  private final Window<CacheUse> cacheWindow = Window.ofAtMost(100, 30);
  private final Incidents incidents = new Incidents();
  private Map<Member, ValidatorWatch> watches = Map.of();

  private @Nullable Permits permits;

  RouteWatch(Tally tally, LongSupplier nanoClock) {
    this.tally = tally;
    this.intervals = new Intervals(tally, nanoClock);
    this.cacheUses = new Differences<>(tally::cacheUses);
  }

  Report.Detail sample(
      WatchedRoute route, Tick tick, Readiness.Phase phase, Map<Result, Long> strays) {
    Intervals.Taken taken = intervals.take(tick.seconds(), strays);
    Point point = Point.of(tick, route, taken);
    history.add(point);
    window.add(taken.results());
    cacheWindow.add(cacheUses.take(tick));
    // Validators that a reload has just put in did not lose the earlier checks.
    boolean allNew = permits != null && !permits.equals(route.group().permits());
    permits = route.group().permits();
    if (allNew || window.isSilent()) {
      window.clear();
      cacheWindow.clear();
    }
    Counts<Result> checks = window.sum();
    List<Validator> validators = validators(route.group().members(), tick, demand(checks));
    Counts<CacheUse> cache = cacheWindow.sum();
    Verdict verdict =
        Verdict.of(
            phase, checks, cache.sum(use -> use == CacheUse.STALE), validators, point.inFlight());
    incidents.add(tick.uptime(), verdict, taken.results().sum(Result::isLost));
    return new Report.Detail(
        route.name(),
        verdict,
        Math.round(checks.seconds()),
        Report.Checks.of(checks, result -> true),
        checks.sum(result -> !result.isValid()),
        checks.perSecond(result -> result.reason() != null),
        route.group().permits().ceiling(),
        validators,
        route.hasPriorities() ? priorities(checks) : Map.of(),
        cache.total() == 0 ? Map.of() : byUse(cache),
        intervals.heaviestCallers(),
        incidents.list());
  }

  private static Validator.Demand demand(Counts<Result> checks) {
    long valid = checks.sum(Result::isValid);
    // The limit also falls when the gateway is short of CPU, which says nothing of a validator.
    if (Counts.areTooMany(checks.sum(result -> result.cause() == Cause.LIMIT), valid)
        && Loss.chief(checks, true).orElseThrow().party() != Cause.Party.GATEWAY) {
      return Validator.Demand.OVER_LIMIT;
    }
    return valid == 0 ? Validator.Demand.NONE : Validator.Demand.WITHIN_LIMIT;
  }

  private List<Validator> validators(List<Member> members, Tick tick, Validator.Demand demand) {
    List<String> labels = ValidatorWatch.labels(members);
    Map<Member, ValidatorWatch> current = new HashMap<>();
    List<Validator> validators = new ArrayList<>();
    for (int i = 0; i < members.size(); i++) {
      Member member = members.get(i);
      var watch =
          Objects.requireNonNullElseGet(watches.get(member), () -> new ValidatorWatch(member));
      current.put(member, watch);
      validators.add(watch.sample(labels.get(i), tick, demand));
    }
    watches = current;
    return validators;
  }

  private static Map<String, Report.Share> byUse(Counts<CacheUse> cache) {
    Map<String, Report.Share> each = new LinkedHashMap<>();
    for (CacheUse use : CacheUse.values()) {
      each.put(
          use.label(),
          new Report.Share(
              (double) cache.sum(use::equals) / cache.total(), cache.perSecond(use::equals)));
    }
    return each;
  }

  private static Map<String, Report.Checks> priorities(Counts<Result> checks) {
    Map<String, Report.Checks> each = new LinkedHashMap<>();
    for (Priority priority : Priority.values()) {
      each.put(priority.label(), Report.Checks.of(checks, result -> result.priority() == priority));
    }
    return each;
  }
}
