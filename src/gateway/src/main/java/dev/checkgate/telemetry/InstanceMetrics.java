package dev.checkgate.telemetry;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.core.metrics.GaugeSet;
import dev.checkgate.server.TrafficServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import java.util.List;

/** The state of what all routes share. */
public record InstanceMetrics(String name, TrafficServer server, MemoryBudget memory)
    implements MeterBinder {

  @Override
  public void bindTo(MeterRegistry registry) {
    var gauges = new GaugeSet(registry, Tags.empty());
    gauges.add("instance.info", "This instance's name", () -> 1, "name", name);
    gauges.add("connections", "Callers' open connections", server::connectionCount);
    gauges.add("body.held.bytes", "Bytes held for requests and answers", memory::held);
    gauges.add("body.budget.bytes", "The most bytes that may be held", memory::capacity);

    List.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ProcessorMetrics(),
            new FileDescriptorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
  }
}
