package dev.checkgate.config;

import dev.checkgate.admission.CpuGuard;
import dev.checkgate.admission.Slots;
import dev.checkgate.admission.WaitingRoom;
import dev.checkgate.blocking.BlockingThreads;
import dev.checkgate.check.BodyBudget;
import dev.checkgate.group.Validator;
import dev.checkgate.group.Validators;
import dev.checkgate.quota.FleetQuota;
import dev.checkgate.server.TrafficServer;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Supplier;

/** Shows the stages' state as metrics. They are read at a scrape, and cost a check nothing. */
final class Gauges {
  private final MeterRegistry registry;

  Gauges(MeterRegistry registry) {
    this.registry = registry;
  }

  void watch(Slots slots, WaitingRoom room) {
    gauge("in.flight", "Checks that hold a slot", slots::inFlight);
    gauge("limit", "The slots in use or free now", slots::limit);
    gauge("limit.ceiling", "The most slots there can be", slots::ceiling);
    gauge("waiting", "Checks that wait for a slot", room::waiting);
  }

  void watch(Validators validators) {
    FunctionCounter.builder("checkgate.resends", validators, Validators::resends)
        .description("Checks sent again")
        .register(registry);
    for (Validator validator : validators.members()) {
      String[] tags = {"validator", validator.name()};
      gauge(
          "validator.up",
          "1 while the breaker is closed",
          () -> validator.state() == State.CLOSED ? 1 : 0,
          tags);
      gauge("validator.in.flight", "Calls under way", validator::outstanding, tags);
      gauge(
          "validator.latency.seconds",
          "A moving average",
          () -> validator.latencyNanos() / 1e9,
          tags);
    }
  }

  void watch(CpuGuard guard) {
    FunctionCounter.builder("checkgate.cpu.refusals", guard, CpuGuard::refusals)
        .description("Checks refused because an event loop was behind")
        .register(registry);
  }

  void watch(FleetQuota quota) {
    gauge(
        "quota.shared",
        "1 while Redis shares out the rate limit, 0 while this instance keeps to its own share",
        () -> quota.isShared() ? 1 : 0);
  }

  void watch(BlockingThreads threads) {
    gauge("blocking.busy", "Threads inside a blocking check", threads::busy);
  }

  void watch(TrafficServer server, BodyBudget budget) {
    gauge("connections", "Callers' open connections", server::connectionCount);
    gauge("body.held.bytes", "Bytes held for requests and answers", budget::held);
    gauge("body.budget.bytes", "The most bytes that may be held", budget::capacity);
  }

  private void gauge(String name, String description, Supplier<Number> value, String... tags) {
    Gauge.builder("checkgate." + name, value)
        .description(description)
        .tags(tags)
        .register(registry);
  }
}
