package dev.checkgate.telemetry;

import dev.checkgate.core.metrics.GaugeSet;
import dev.checkgate.core.metrics.PermitMetrics;
import dev.checkgate.group.AnswerCounts;
import dev.checkgate.group.Group;
import dev.checkgate.group.Member;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * The state of a route's validators: their permits, their wait queue, and each of them and of the
 * backup.
 */
public final class GroupMetrics implements MeterBinder {
  private record ForEachMember(MultiGauge gauge, ToDoubleFunction<Member> value) {}

  private final Tags route;
  private final List<Group> groups;
  private final List<ForEachMember> perMember = new ArrayList<>();

  public GroupMetrics(String route, List<Group> groups) {
    this.route = RouteMeters.tagsOf(route);
    this.groups = groups;
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    PermitMetrics.bind(new GaugeSet(registry, route), groups.get(0).permits());
    count(registry, "resends", "Checks sent again", Group::resends);
    count(
        registry,
        "hedges",
        "Second calls sent beside an overdue one",
        group -> group.hedging().sent());
    count(registry, "hedge.wins", "Hedges that answered first", group -> group.hedging().won());
    groups.forEach(
        group -> group.answers().forEach((name, answers) -> bind(registry, name, answers)));
    add(registry, "up", "1 while the breaker is closed", member -> member.isUp() ? 1 : 0);
    add(registry, "in.flight", "Calls under way", Member::outstanding);
    add(registry, "latency.seconds", "A moving average", member -> member.latencyNanos() / 1e9);
    membersChanged();
  }

  private void count(
      MeterRegistry registry, String name, String description, ToLongFunction<Group> value) {
    FunctionCounter.builder("checkgate." + name, groups, all -> all.stream().mapToLong(value).sum())
        .description(description)
        .tags(route)
        .register(registry);
  }

  private void bind(MeterRegistry registry, String validator, AnswerCounts answers) {
    for (String status : AnswerCounts.STATUSES) {
      FunctionCounter.builder("checkgate.answers", answers, all -> all.of(status))
          .description("Validators' answers by status")
          .tags(route.and("validator", validator, "status", status))
          .register(registry);
    }
  }

  private void add(
      MeterRegistry registry, String name, String description, ToDoubleFunction<Member> value) {
    var gauge =
        MultiGauge.builder("checkgate.validator." + name)
            .description(description)
            .tags(route)
            .register(registry);
    perMember.add(new ForEachMember(gauge, value));
  }

  /** Adds the series of new validators, and removes those of the ones that have gone. */
  public synchronized void membersChanged() {
    for (ForEachMember each : perMember) {
      each.gauge()
          .register(
              groups.stream()
                  .flatMap(group -> group.members().stream())
                  .<MultiGauge.Row<?>>map(
                      member -> MultiGauge.Row.of(tags(member), member, each.value()))
                  .toList(),
              true);
    }
  }

  private static Tags tags(Member member) {
    return Tags.of("validator", member.name(), "address", member.address());
  }
}
