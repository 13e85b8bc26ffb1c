package dev.checkgate.core.metrics;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.function.Supplier;

/** Registers gauges with these tags. They are read at a scrape, and cost a check nothing. */
public record GaugeSet(MeterRegistry registry, Tags tags) {
  public void add(String name, String description, Supplier<Number> value, String... moreTags) {
    Gauge.builder("checkgate." + name, value)
        .description(description)
        .tags(tags.and(moreTags))
        .register(registry);
  }
}
