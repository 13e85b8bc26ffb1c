package dev.checkgate.telemetry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/**
 * Bounds the CPU that readers of the metrics can take from checks. One scrape runs at a time, with
 * a rest after it, and serves all who asked before it began.
 */
final class SharedScrape {
  /** A rest is so many times as long as the scrape before it. */
  private static final int REST = 4;

  /** Well inside the 10 s after which Prometheus gives up. */
  private static final long LONGEST_REST_NANOS = Duration.ofSeconds(3).toNanos();

  private final Supplier<byte[]> scrape;
  private final Scheduler scheduler;

  private Sinks.@Nullable One<byte[]> awaited;
  private boolean busy;

  /**
   * @param scheduler one that may block
   */
  SharedScrape(Supplier<byte[]> scrape, Scheduler scheduler) {
    this.scrape = scrape;
    this.scheduler = scheduler;
  }

  synchronized Mono<byte[]> next() {
    Sinks.One<byte[]> result = awaited != null ? awaited : Sinks.one();
    awaited = result;
    if (!busy) {
      busy = true;
      scheduler.schedule(this::run);
    }
    return result.asMono();
  }

  private void run() {
    Sinks.One<byte[]> result = take();
    if (result == null) {
      return;
    }
    long began = scheduler.now(NANOSECONDS);
    Mono.fromSupplier(scrape).subscribe(result::tryEmitValue, result::tryEmitError);
    long took = scheduler.now(NANOSECONDS) - began;
    scheduler.schedule(this::run, Math.min(LONGEST_REST_NANOS, REST * took), NANOSECONDS);
  }

  private synchronized Sinks.@Nullable One<byte[]> take() {
    Sinks.One<byte[]> result = awaited;
    awaited = null;
    busy = result != null;
    return result;
  }
}
