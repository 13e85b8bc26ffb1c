package dev.checkgate.core.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.stream.DoubleStream;

/** The histograms of how long checks took, and how long they waited. */
public final class Timings {
  /** Buckets as shares of the SLA, so that one always lies exactly on it. */
  private static final double[] LATENCY_BUCKETS = {
    0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.5, 3
  };

  private static final double[] WAIT_BUCKETS = {0.01, 0.03, 0.1, 0.2, 0.5};

  private final Timer latency;
  private final Timer queueWait;

  public Timings(MeterRegistry registry, Tags owner, Duration sla) {
    latency =
        timer("latency", "From the start of the SLA to the outcome", sla, LATENCY_BUCKETS)
            .tags(owner)
            .register(registry);
    queueWait =
        timer("queue.wait", "Time spent waiting for a permit", sla, WAIT_BUCKETS)
            .tags(owner)
            .register(registry);
  }

  public void record(long elapsedNanos, long waitNanos) {
    latency.record(elapsedNanos, NANOSECONDS);
    queueWait.record(waitNanos, NANOSECONDS);
  }

  private static Timer.Builder timer(
      String name, String description, Duration sla, double[] sharesOfSla) {
    Duration[] buckets =
        DoubleStream.of(sharesOfSla)
            .mapToObj(share -> Duration.ofNanos(Math.round(sla.toNanos() * share)))
            .toArray(Duration[]::new);
    return Timer.builder("checkgate." + name)
        .description(description)
        .serviceLevelObjectives(buckets);
  }
}
