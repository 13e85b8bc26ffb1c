package dev.checkgate.telemetry;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Supplier;

/** Registers gauges. They are read at a scrape, and cost a check nothing. */
record GaugeSet(MeterRegistry registry) {

  void add(String name, String description, Supplier<Number> value) {
    Gauge.builder("checkgate." + name, value).description(description).register(registry);
  }
}
