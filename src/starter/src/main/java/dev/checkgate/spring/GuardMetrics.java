package dev.checkgate.spring;

import dev.checkgate.core.call.Protection;
import dev.checkgate.core.metrics.GaugeSet;
import dev.checkgate.core.metrics.PermitMetrics;
import dev.checkgate.core.metrics.TallyMetrics;
import dev.checkgate.core.metrics.Timings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;

/** The gateway's meters, for a guard. */
record GuardMetrics(MeterRegistry registry) {
  void bind(String name, Protection guard) {
    Tags tags = Tags.of("guard", name);
    var counters = new TallyMetrics(registry, tags, guard.counts());
    counters.bindOutcomes(Protection::canGive);
    counters.bindPriorities();
    var gauges = new GaugeSet(registry, tags);
    PermitMetrics.bind(gauges, guard.permits());
    PermitMetrics.bindSla(gauges, guard.settings().sla());
    gauges.add(
        "validator.up", "1 while the breaker is closed", () -> guard.breaker().isClosed() ? 1 : 0);
    guard.setStopwatch(new Timings(registry, tags, guard.settings().sla())::record);
  }
}
