package dev.checkgate.status;

import dev.checkgate.check.CacheUse;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Priority;
import dev.checkgate.core.guard.Permits;
import dev.checkgate.core.metrics.Result;
import dev.checkgate.group.AnswerCounts;
import dev.checkgate.group.Group;
import dev.checkgate.group.Member;
import dev.checkgate.server.Readiness;
import dev.checkgate.telemetry.Tally;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Follows one route from sample to sample. It lasts as long as the route's tally. */
final class RouteWatch {
  final Tally tally;
  final History history = new History();

  private List<Group> groups = List.of();
  private final Intervals intervals;
  private final Window<Result> window = Window.ofAtMost(100, 30);
  private final Differences<CacheUse> cacheUses;
  private final Window<CacheUse> cacheWindow = Window.ofAtMost(100, 30);
  private final Differences<String> statuses = new Differences<>(this::answersSoFar);
  private final Window<String> statusWindow = Window.ofAtMost(100, 30);
  private final Denials denials = new Denials();
  private final LongSupplier clock;
  private final Incidents incidents = new Incidents();
  private Map<Member, ValidatorWatch> watches = Map.of();

  private @Nullable Permits permits;

  RouteWatch(Tally tally, LongSupplier nanoClock) {
    this.tally = tally;
    this.clock = nanoClock;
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
    groups = route.groups();
    Counts<String> fresh = statuses.take(tick);
    statusWindow.add(fresh);
    denials.add(fresh);
    // Validators that a reload has just put in did not lose the earlier checks.
    boolean allNew = permits != null && !permits.equals(route.group().permits());
    permits = route.group().permits();
    if (allNew || window.isSilent()) {
      window.clear();
      cacheWindow.clear();
      statusWindow.clear();
    }
    Counts<Result> checks = window.sum();
    List<Validator> validators = validators(tick, checks);
    Counts<String> answers = statusWindow.sum();
    Counts<CacheUse> cache = cacheWindow.sum();
    Verdict verdict =
        Verdict.of(
            phase,
            checks,
            cache.sum(use -> use == CacheUse.STALE),
            answers.total() == 0 ? null : denials.explanation().orElse(null),
            validators,
            point.inFlight());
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
        byStatus(answers),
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

  private List<Validator> validators(Tick tick, Counts<Result> checks) {
    // Members come and go on another thread, so they are read once.
    Map<Member, Group> members = new LinkedHashMap<>();
    groups.forEach(group -> group.members().forEach(member -> members.put(member, group)));
    Iterator<String> labels = ValidatorWatch.labels(List.copyOf(members.keySet())).iterator();
    Validator.Demand demand = demand(checks);
    Map<Member, ValidatorWatch> current = new HashMap<>();
    List<Validator> validators = new ArrayList<>();
    members.forEach(
        (member, group) -> {
          var watch =
              Objects.requireNonNullElseGet(watches.get(member), () -> new ValidatorWatch(member));
          current.put(member, watch);
          boolean paused = group.pauseLeft(member, clock.getAsLong()) > 0;
          validators.add(watch.sample(labels.next(), tick, demand, paused, checks.seconds()));
        });
    watches = current;
    return validators;
  }

  private Map<String, Long> answersSoFar() {
    Map<String, Long> sums = new HashMap<>();
    groups.stream()
        .flatMap(group -> group.answers().values().stream())
        .forEach(
            answers ->
                AnswerCounts.STATUSES.forEach(
                    status -> sums.merge(status, answers.of(status), Long::sum)));
    return sums;
  }

  private static Map<String, Report.Share> byStatus(Counts<String> answers) {
    Map<String, Report.Share> each = new TreeMap<>();
    answers.each().keySet().forEach(status -> each.put(status, Report.Share.of(answers, status)));
    return each;
  }

  private static Map<String, Report.Share> byUse(Counts<CacheUse> cache) {
    Map<String, Report.Share> each = new LinkedHashMap<>();
    for (CacheUse use : CacheUse.values()) {
      each.put(use.label(), Report.Share.of(cache, use));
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
