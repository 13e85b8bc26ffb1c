package dev.checkgate.telemetry;

import dev.checkgate.core.metrics.GaugeSet;
import dev.checkgate.core.metrics.PermitMetrics;
import dev.checkgate.group.Group;
import dev.checkgate.group.Hedging;
import dev.checkgate.group.Member;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The state of a group: its permits, its wait queue and each validator. */
public final class GroupMetrics implements MeterBinder {
  private record ForEachMember(MultiGauge gauge, ToDoubleFunction<Member> value) {}

  private final Tags route;
  private final Group group;
  private final List<ForEachMember> perMember = new ArrayList<>();

  public GroupMetrics(String route, Group group) {
    this.route = RouteMeters.tagsOf(route);
    this.group = group;
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    PermitMetrics.bind(new GaugeSet(registry, route), group.permits());
    FunctionCounter.builder("checkgate.resends", group, Group::resends)
        .description("Checks sent again")
        .tags(route)
        .register(registry);
    FunctionCounter.builder("checkgate.hedges", group.hedging(), Hedging::sent)
        .description("Second calls sent beside an overdue one")
        .tags(route)
        .register(registry);
    FunctionCounter.builder("checkgate.hedge.wins", group.hedging(), Hedging::won)
        .description("Hedges that answered first")
        .tags(route)
        .register(registry);
    add(registry, "up", "1 while the breaker is closed", member -> member.isUp() ? 1 : 0);
    add(registry, "in.flight", "Calls under way", Member::outstanding);
    add(registry, "latency.seconds", "A moving average", member -> member.latencyNanos() / 1e9);
    membersChanged();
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
              group.members().stream()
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
