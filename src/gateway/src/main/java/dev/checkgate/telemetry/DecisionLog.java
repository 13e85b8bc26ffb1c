package dev.checkgate.telemetry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.metrics.Ending;
import dev.checkgate.io.LogThrottle;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Writes one JSON line for each check. An event loop only adds to a bounded queue and wakes nobody;
 * one thread empties the queue ten times a second. What the disk does not take is dropped and
 * counted.
 */
public final class DecisionLog implements CheckListener, AutoCloseable {
  /** Six seconds at 5000 checks a second. */
  static final int CAPACITY = 30_000;

  private static final Logger log = LoggerFactory.getLogger(DecisionLog.class);
  private static final JsonFactory JSON = JsonFactory.builder().rootValueSeparator("").build();
  private static final int BATCH_LINES = 1000;
  private static final long PERIOD_MILLIS = 100;
  private static final Duration LAST_WRITE = Duration.ofSeconds(3);

  /** Where lines go. It may block. */
  public interface Disk {
    /** After a failure, the buffer's remaining bytes are the ones that were not written. */
    void append(ByteBuffer lines) throws IOException;
  }

  private final Disk disk;
  private final Set<Ending> wanted;
  private final String gateway;
  private final Counter written;
  private final Counter droppedBehind;
  private final Counter droppedFailed;
  private final Queue<Decision> queue = new ConcurrentLinkedQueue<>();
  private final Semaphore room = new Semaphore(CAPACITY);
  private final LogThrottle behind = new LogThrottle();
  private final Scheduler writer =
      Schedulers.newBoundedElastic(1, 2, "boundedElastic-decision-log", 60, true);
  private boolean failing;

  public DecisionLog(Disk disk, Set<Ending> wanted, String gateway, MeterRegistry registry) {
    this.disk = disk;
    this.wanted = wanted;
    this.gateway = gateway;
    written =
        Counter.builder("checkgate.decision.log.written")
            .description("Lines written to the decision log")
            .register(registry);
    droppedBehind = dropped("queue-full", registry);
    droppedFailed = dropped("write-failed", registry);
    writer.schedulePeriodically(this::drain, PERIOD_MILLIS, PERIOD_MILLIS, MILLISECONDS);
  }

  private static Counter dropped(String cause, MeterRegistry registry) {
    return Counter.builder("checkgate.decision.log.dropped")
        .description("Lines that the decision log lost")
        .tag("cause", cause)
        .register(registry);
  }

  @Override
  public void ended(Call call, @Nullable Outcome outcome) {
    if (reserveLine(Results.endingOf(outcome))) {
      queue.add(Decision.of(call, outcome));
    }
  }

  private boolean reserveLine(Ending ending) {
    if (!wanted.contains(ending)) {
      return false;
    }
    if (room.tryAcquire()) {
      return true;
    }
    droppedBehind.increment();
    if (behind.isDue(System.nanoTime())) {
      log.warn("The decision log's disk is too slow: dropping lines");
    }
    return false;
  }

  private void drain() {
    while (!queue.isEmpty()) {
      var bytes = new ByteArrayOutputStream();
      int count = 0;
      try (var out = JSON.createGenerator(ObjectWriteContext.empty(), bytes)) {
        for (; count < BATCH_LINES && !queue.isEmpty(); count++) {
          queue.remove().writeTo(out, gateway);
        }
      }
      write(ByteBuffer.wrap(bytes.toByteArray()), count);
      room.release(count);
    }
  }

  private void write(ByteBuffer lines, int count) {
    try {
      disk.append(lines);
      if (failing) {
        log.info("The decision log is being written again");
      }
      failing = false;
    } catch (IOException failure) {
      if (!failing) {
        log.warn("The decision log cannot be written, dropping lines: {}", failure.toString());
      }
      failing = true;
    }
    long lost =
        IntStream.range(lines.position(), lines.limit()).filter(i -> lines.get(i) == '\n').count();
    droppedFailed.increment((double) lost);
    written.increment((double) (count - lost));
  }

  /** Writes what is queued. A disk that hangs delays the shutdown, but cannot stop it. */
  @Override
  public void close() {
    Mono.fromRunnable(this::drain)
        .subscribeOn(writer)
        .timeout(LAST_WRITE, Mono.fromRunnable(this::reportUnwritten))
        .block();
    writer.dispose();
  }

  private void reportUnwritten() {
    log.warn(
        "The decision log's disk is too slow: stopping with {} lines unwritten",
        CAPACITY - room.availablePermits());
  }
}
