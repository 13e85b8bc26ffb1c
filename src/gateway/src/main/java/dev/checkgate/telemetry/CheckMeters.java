package dev.checkgate.telemetry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.route.Methods;
import dev.checkgate.route.Route;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Counts one route's checks. Every meter exists from the start, so a check builds no tags. */
final class CheckMeters implements CheckListener {
  /** Buckets as shares of the SLA, so that one always lies exactly on it. */
  private static final double[] LATENCY_BUCKETS = {
    0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.5, 3
  };

  private static final double[] WAIT_BUCKETS = {0.01, 0.03, 0.1, 0.2, 0.5};

  private final MeterRegistry registry;
  private final Tags route;
  private final Map<HttpMethod, Counter> methods = new HashMap<>();
  private final Counter otherMethod;
  private final Map<Health, Counter> answered = new EnumMap<>(Health.class);
  private final Map<Cause, Counter> refused = new EnumMap<>(Cause.class);
  private final Map<Cause, Counter> degraded = new EnumMap<>(Cause.class);
  private final Map<Cause, Counter> causes = new EnumMap<>(Cause.class);
  private final Counter abandoned;
  private final Counter onTime;
  private final Timer latency;
  private final Timer queueWait;

  static CheckListener of(Route route, MeterRegistry registry) {
    CheckListener meters = new CheckMeters(registry, route.name(), route.methods(), route.sla());
    return route.classifier().hasPriorities()
        ? meters.and(new PriorityMeters(registry, route.name()))
        : meters;
  }

  /** Counts requests whose path has no route, under an empty name. */
  static CheckListener withoutRoute(MeterRegistry registry) {
    Tags none = GaugeSet.tagsOf("");
    Counter checks = checks(registry, none, Ending.REFUSED, Cause.UNKNOWN_PATH.reason().label());
    Counter refusals = refusals(registry, none, Cause.UNKNOWN_PATH);
    return (call, outcome) -> {
      checks.increment();
      refusals.increment();
    };
  }

  CheckMeters(MeterRegistry registry, String name, Methods allowed, Duration sla) {
    this.registry = registry;
    this.route = GaugeSet.tagsOf(name);
    allowed.listed().forEach(method -> methods.put(method, requests(method.name())));
    otherMethod = requests("other");
    for (Health health : Health.values()) {
      answered.put(health, checks(Ending.ANSWERED, Ending.reasonFor(health)));
    }
    for (Cause cause : Cause.values()) {
      causes.put(cause, refusals(registry, route, cause));
      refused.put(cause, checks(Ending.REFUSED, cause.reason().label()));
      if (cause.fallback() != Cause.FallbackRule.NEVER) {
        degraded.put(cause, checks(Ending.DEGRADED, cause.reason().label()));
      }
    }
    abandoned = checks(Ending.ABANDONED, Ending.NO_REASON);
    onTime =
        Counter.builder("checkgate.on.time")
            .description("Checks that got a healthy answer of the validator's own within the SLA")
            .tags(route)
            .register(registry);
    alsoAs("cpu.refusals", Cause.CPU);
    alsoAs("body.refusals", Cause.MEMORY);
    alsoAs("caller.timeouts", Cause.SHORT_DEADLINE);
    latency = timer("latency", "From the end of the upload to the outcome", sla, LATENCY_BUCKETS);
    queueWait = timer("queue.wait", "Time spent waiting for a permit", sla, WAIT_BUCKETS);
  }

  @Override
  public void ended(Call call, @Nullable Outcome outcome) {
    methods.getOrDefault(call.request().method(), otherMethod).increment();
    if (outcome == null) {
      abandoned.increment();
      return;
    }
    long elapsed = call.deadline().elapsed();
    Cause cause = Ending.causeOf(outcome);
    if (cause == null) {
      count(answered, outcome.health());
    } else {
      count(outcome instanceof Outcome.Degraded ? degraded : refused, cause);
      count(causes, cause);
    }
    if (Ending.isOnTime(call, outcome)) {
      onTime.increment();
    }
    latency.record(elapsed, NANOSECONDS);
    queueWait.record(call.timeline().queueNanos(), NANOSECONDS);
  }

  private static <K> void count(Map<K, Counter> counters, K key) {
    Objects.requireNonNull(counters.get(key)).increment();
  }

  private Counter requests(String method) {
    return Counter.builder("checkgate.requests")
        .description("Checks that have ended, by method")
        .tags(route.and("method", method))
        .register(registry);
  }

  private Counter checks(Ending ending, String reason) {
    return checks(registry, route, ending, reason);
  }

  private static Counter checks(MeterRegistry registry, Tags route, Ending ending, String reason) {
    return Counter.builder("checkgate.checks")
        .description("Checks by how they ended")
        .tags(route)
        .tags("outcome", ending.label(), "reason", reason)
        .register(registry);
  }

  private static Counter refusals(MeterRegistry registry, Tags route, Cause cause) {
    return Counter.builder("checkgate.refusals")
        .description("The gateway's own refusals, with those that the fallback replaced")
        .tags(route)
        .tags("cause", cause.label(), "party", cause.party().name().toLowerCase(Locale.ROOT))
        .register(registry);
  }

  private void alsoAs(String name, Cause cause) {
    FunctionCounter.builder("checkgate." + name, refusals(registry, route, cause), Counter::count)
        .tags(route)
        .description("Refusals with the cause " + cause.label())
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
