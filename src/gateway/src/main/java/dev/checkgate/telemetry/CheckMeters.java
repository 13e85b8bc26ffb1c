package dev.checkgate.telemetry;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.metrics.Timings;
import dev.checkgate.route.Methods;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts and times one route's checks. Every meter exists from the start, so a check builds no
 * tags.
 */
final class CheckMeters implements CheckListener {

  private final MeterRegistry registry;
  private final Tags route;
  private final Tally tally;
  private final Map<HttpMethod, Counter> methods = new HashMap<>();
  private final Counter otherMethod;
  private final Timings timings;

  CheckMeters(MeterRegistry registry, String name, Methods allowed, Duration sla, Tally tally) {
    this.registry = registry;
    this.route = RouteMeters.tagsOf(name);
    this.tally = tally;
    allowed.listed().forEach(method -> methods.put(method, requests(method.name())));
    otherMethod = requests("other");
    timings = new Timings(registry, route, sla);
  }

  @Override
  public void ended(Call call, @Nullable Outcome outcome) {
    long elapsed = call.deadline().elapsed();
    tally.add(call, outcome, elapsed);
    methods.getOrDefault(call.request().method(), otherMethod).increment();
    if (outcome != null) {
      timings.record(elapsed, call.timeline().queueNanos());
    }
  }

  private Counter requests(String method) {
    return Counter.builder("checkgate.requests")
        .description("Checks that have ended, by method")
        .tags(route.and("method", method))
        .register(registry);
  }
}
