package dev.checkgate.telemetry;

import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.quota.FleetQuota;
import dev.checkgate.server.TrafficServer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of what all checks in this process share.
 *
 * @param quota null unless the rate limit is the fleet's
 * @param blocking null unless a blocking check is loaded
 */
public record InstanceMetrics(
    String name,
    TrafficServer server,
    MemoryBudget memory,
    @Nullable FleetQuota quota,
    @Nullable BlockingRunner blocking)
    implements MeterBinder {

  @Override
  public void bindTo(MeterRegistry registry) {
    Gauge.builder("checkgate.instance.info", () -> 1)
        .description("This instance's name")
        .tag("name", name)
        .register(registry);
    var gauges = new GaugeSet(registry);
    gauges.add("connections", "Callers' open connections", server::connectionCount);
    gauges.add("body.held.bytes", "Bytes held for requests and answers", memory::held);
    gauges.add("body.budget.bytes", "The most bytes that may be held", memory::capacity);
    if (quota != null) {
      gauges.add(
          "quota.shared",
          "1 while Redis shares out the rate limit, 0 while this instance keeps to its own share",
          () -> quota.isShared() ? 1 : 0);
    }
    if (blocking != null) {
      gauges.add("blocking.busy", "Threads inside a blocking check", blocking::busy);
    }
    List.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ProcessorMetrics(),
            new FileDescriptorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
  }
}
