package dev.checkgate.core.metrics;

import dev.checkgate.core.guard.Permits;
import dev.checkgate.core.limit.Limit;
import java.time.Duration;
import java.util.Locale;

/** The gauges of a guard. */
public final class PermitMetrics {
  private PermitMetrics() {}

  public static void bind(GaugeSet gauges, Permits permits) {
    gauges.add("in.flight", "Checks that hold a permit", permits::inFlight);
    gauges.add("waiting", "Checks that wait for a permit", permits::waiting);
    gauges.add("limit", "The adaptive limit on checks in flight", permits::limit);
    gauges.add("limit.ceiling", "The highest that the limit can be", permits::ceiling);
    for (Limit.State state : Limit.State.values()) {
      gauges.add(
          "limit.state",
          "1 for the state that the limit is in",
          () -> permits.view().state() == state ? 1 : 0,
          "state",
          state.name().toLowerCase(Locale.ROOT));
    }
    gauges.add(
        "limit.baseline.seconds",
        "The mean latency when nothing queues",
        () -> permits.view().baselineSeconds());
    gauges.add(
        "limit.target.seconds",
        "The mean latency that limiting aims at",
        () -> permits.view().targetSeconds());
  }

  public static void bindSla(GaugeSet gauges, Duration sla) {
    gauges.add(
        "sla.seconds",
        "The time in which every check is to be answered",
        () -> sla.toNanos() / 1e9);
  }
}
