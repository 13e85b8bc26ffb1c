package dev.checkgate.telemetry;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.function.Supplier;

/** Registers gauges with these tags. They are read at a scrape, and cost a check nothing. */
record GaugeSet(MeterRegistry registry, Tags tags) {
  static Tags tagsOf(String route) {
    return Tags.of("route", route);
  }

  void add(String name, String description, Supplier<Number> value, String... moreTags) {
    Gauge.builder("checkgate." + name, value)
        .description(description)
        .tags(tags.and(moreTags))
        .register(registry);
  }
}
