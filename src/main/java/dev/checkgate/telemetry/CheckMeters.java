package dev.checkgate.telemetry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;

/** Counts checks. Every meter exists from the start, so a check builds no tags. */
public final class CheckMeters implements CheckListener {
  private final MeterRegistry registry;
  private final Map<Health, Counter> answered = new EnumMap<>(Health.class);
  private final Map<Reason, Counter> refused = new EnumMap<>(Reason.class);
  private final Map<Reason, Counter> degraded = new EnumMap<>(Reason.class);
  private final Counter abandoned;
  private final Counter onTime;
  private final Timer latency;
  private final Timer queueWait;

  public CheckMeters(MeterRegistry registry, Duration sla) {
    this.registry = registry;
    answered.put(Health.HEALTHY, checks("answered", "none"));
    answered.put(Health.OVERLOADED, checks("answered", "validator-busy"));
    answered.put(Health.FAILED, checks("answered", "validator-error"));
    for (Reason reason : Reason.values()) {
      refused.put(reason, checks("refused", reason.label()));
      if (reason.status() >= 502) {
        degraded.put(reason, checks("degraded", reason.label()));
      }
    }
    abandoned = checks("abandoned", "none");
    onTime =
        Counter.builder("checkgate.on.time")
            .description("Checks that got a healthy answer of the validator's own within the SLA")
            .register(registry);
    latency =
        timer(
            "checkgate.latency",
            "From the end of the upload to the outcome",
            sla,
            0.01,
            0.03,
            0.1,
            0.2,
            0.3,
            0.4,
            0.5,
            0.6,
            0.7,
            0.8,
            0.9,
            1,
            1.5,
            3);
    queueWait =
        timer(
            "checkgate.queue.wait",
            "Time spent waiting for a slot",
            sla,
            0.01,
            0.03,
            0.1,
            0.2,
            0.5);
  }

  @Override
  public void ended(Call call, Outcome outcome) {
    long elapsed = call.deadline().elapsed();
    counterFor(outcome).increment();
    if (outcome.health() == Health.HEALTHY && elapsed <= call.deadline().slaNanos()) {
      onTime.increment();
    }
    latency.record(elapsed, NANOSECONDS);
    queueWait.record(call.trace().queueNanos(), NANOSECONDS);
  }

  @Override
  public void abandoned(Call call) {
    abandoned.increment();
  }

  private Counter counterFor(Outcome outcome) {
    if (outcome instanceof Outcome.Problem problem) {
      return Objects.requireNonNull(refused.get(problem.reason()));
    }
    if (outcome instanceof Outcome.Degraded fallback) {
      return Objects.requireNonNull(degraded.get(fallback.reason()));
    }
    return Objects.requireNonNull(answered.get(outcome.health()));
  }

  private Counter checks(String outcome, String reason) {
    return Counter.builder("checkgate.checks")
        .description("Checks by how they ended")
        .tags("outcome", outcome, "reason", reason)
        .register(registry);
  }

  private Timer timer(String name, String description, Duration sla, double... sharesOfSla) {
    Duration[] buckets =
        DoubleStream.of(sharesOfSla)
            .mapToObj(share -> Duration.ofNanos(Math.round(sla.toNanos() * share)))
            .toArray(Duration[]::new);
    return Timer.builder(name)
        .description(description)
        .serviceLevelObjectives(buckets)
        .register(registry);
  }
}
