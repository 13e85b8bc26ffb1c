package dev.checkgate.telemetry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Outcome;
import dev.checkgate.route.Methods;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts and times one route's checks. Every meter exists from the start, so a check builds no
 * tags.
 */
final class CheckMeters implements CheckListener {
  /** Buckets as shares of the SLA, so that one always lies exactly on it. */
  private static final double[] LATENCY_BUCKETS = {
    0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.5, 3
  };

  private static final double[] WAIT_BUCKETS = {0.01, 0.03, 0.1, 0.2, 0.5};

  private final MeterRegistry registry;
  private final Tags route;
  private final Tally tally;
  private final Map<HttpMethod, Counter> methods = new HashMap<>();
  private final Counter otherMethod;
  private final Timer latency;
  private final Timer queueWait;

  CheckMeters(MeterRegistry registry, String name, Methods allowed, Duration sla, Tally tally) {
    this.registry = registry;
    this.route = GaugeSet.tagsOf(name);
    this.tally = tally;
    allowed.listed().forEach(method -> methods.put(method, requests(method.name())));
    otherMethod = requests("other");
    latency = timer("latency", "From the end of the upload to the outcome", sla, LATENCY_BUCKETS);
    queueWait = timer("queue.wait", "Time spent waiting for a permit", sla, WAIT_BUCKETS);
  }

  @Override
  public void ended(Call call, @Nullable Outcome outcome) {
    long elapsed = call.deadline().elapsed();
    tally.add(call, outcome, elapsed);
    methods.getOrDefault(call.request().method(), otherMethod).increment();
    if (outcome != null) {
      latency.record(elapsed, NANOSECONDS);
      queueWait.record(call.timeline().queueNanos(), NANOSECONDS);
    }
  }

  private Counter requests(String method) {
    return Counter.builder("checkgate.requests")
        .description("Checks that have ended, by method")
        .tags(route.and("method", method))
        .register(registry);
  }

  private Timer timer(String name, String description, Duration sla, double[] sharesOfSla) {
    Duration[] buckets =
        DoubleStream.of(sharesOfSla)
            .mapToObj(share -> Duration.ofNanos(Math.round(sla.toNanos() * share)))
            .toArray(Duration[]::new);
    return Timer.builder("checkgate." + name)
        .description(description)
        .tags(route)
        .serviceLevelObjectives(buckets)
        .register(registry);
  }
}
