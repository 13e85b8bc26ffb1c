package dev.checkgate.telemetry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;

/** Counts checks. Every meter exists from the start, so a check builds no tags. */
public final class CheckMeters implements CheckListener {
  /** Buckets as shares of the SLA, so that one always lies exactly on it. */
  private static final double[] LATENCY_BUCKETS = {
    0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.5, 3
  };

  private static final double[] WAIT_BUCKETS = {0.01, 0.03, 0.1, 0.2, 0.5};

  private final MeterRegistry registry;
  private final Map<Health, Counter> answered = new EnumMap<>(Health.class);
  private final Map<Reason, Counter> refused = new EnumMap<>(Reason.class);
  private final Map<Reason, Counter> degraded = new EnumMap<>(Reason.class);
  private final Counter abandoned;
  private final Counter onTime;
  private final Counter bodyRefusals;
  private final Counter callerTimeouts;
  private final Timer latency;
  private final Timer queueWait;

  public CheckMeters(MeterRegistry registry, String name, Duration sla) {
    this.registry = registry;
    for (Health health : List.of(Health.HEALTHY, Health.OVERLOADED, Health.FAILED)) {
      answered.put(health, checks(Ending.ANSWERED, Ending.reasonFor(health)));
    }
    for (Reason reason : Reason.values()) {
      refused.put(reason, checks(Ending.REFUSED, reason.label()));
      if (reason.status() >= 502) {
        degraded.put(reason, checks(Ending.DEGRADED, reason.label()));
      }
    }
    abandoned = checks(Ending.ABANDONED, Ending.NO_REASON);
    onTime =
        counter(
            "on.time", "Checks that got a healthy answer of the validator's own within the SLA");
    bodyRefusals = counter("body.refusals", "Checks refused for want of body memory");
    callerTimeouts = counter("caller.timeouts", "Timeouts due to a caller's own short deadline");
    latency = timer("latency", "From the end of the upload to the outcome", sla, LATENCY_BUCKETS);
    queueWait = timer("queue.wait", "Time spent waiting for a slot", sla, WAIT_BUCKETS);
    Gauge.builder("checkgate.sla.seconds", () -> sla.toNanos() / 1e9)
        .description("The time in which every check is to be answered")
        .register(registry);
    Gauge.builder("checkgate.instance.info", () -> 1)
        .description("This instance's name")
        .tag("name", name)
        .register(registry);
  }

  @Override
  public void ended(Call call, Outcome outcome) {
    long elapsed = call.deadline().elapsed();
    counterFor(outcome).increment();
    if (outcome.health() == Health.HEALTHY && elapsed <= call.deadline().slaNanos()) {
      onTime.increment();
    } else if (outcome instanceof Outcome.Problem problem) {
      countCause(call, problem);
    }
    latency.record(elapsed, NANOSECONDS);
    queueWait.record(call.trace().queueNanos(), NANOSECONDS);
  }

  @Override
  public void abandoned(Call call) {
    abandoned.increment();
  }

  /** Tells apart the causes that share a reason with a slow validator. */
  private void countCause(Call call, Outcome.Problem problem) {
    if (problem.equals(BodyBudget.EXHAUSTED)) {
      bodyRefusals.increment();
    } else if (problem.reason() == Reason.TIMEOUT
        && problem.health() == Health.UNKNOWN
        && call.deadline().shortenedByCaller()) {
      callerTimeouts.increment();
    }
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

  private Counter counter(String name, String description) {
    return Counter.builder("checkgate." + name).description(description).register(registry);
  }

  private Counter checks(Ending ending, String reason) {
    return Counter.builder("checkgate.checks")
        .description("Checks by how they ended")
        .tags("outcome", ending.label(), "reason", reason)
        .register(registry);
  }

  private Timer timer(String name, String description, Duration sla, double[] sharesOfSla) {
    Duration[] buckets =
        DoubleStream.of(sharesOfSla)
            .mapToObj(share -> Duration.ofNanos(Math.round(sla.toNanos() * share)))
            .toArray(Duration[]::new);
    return Timer.builder("checkgate." + name)
        .description(description)
        .serviceLevelObjectives(buckets)
        .register(registry);
  }
}
