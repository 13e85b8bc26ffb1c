package dev.checkgate.telemetry;

import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.core.Deadline;
import dev.checkgate.core.metrics.Ending;
import dev.checkgate.support.Calls;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import reactor.test.scheduler.VirtualTimeScheduler;
import tools.jackson.databind.json.JsonMapper;

/** The decision log against disks that are slow, full or rotated. */
class DecisionLogTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final VirtualTimeScheduler clock = VirtualTimeScheduler.create();
  private Path path;
  private LogFile file;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    path = Files.createDirectory(folder.resolve("logs")).resolve("decisions.jsonl");
    file = new LogFile(path);
  }

  @Test
  void aStalledDiskCostsOnlyTheLinesBeyondTheQueue() throws Exception {
    var diskWakes = new CompletableFuture<Void>();
    var thread = new AtomicReference<String>();
    try (var log =
        log(
            lines -> {
              thread.set(Thread.currentThread().getName());
              diskWakes.join();
              file.append(lines);
            })) {
      // On threads where blocking fails the test.
      Flux.range(0, DecisionLog.CAPACITY + 7)
          .parallel(2)
          .runOn(Schedulers.parallel())
          .doOnNext(n -> tell(log, "id-" + n))
          .then()
          .block();
      assertThat(dropped("queue-full")).isEqualTo(7);

      diskWakes.complete(null);
      await().until(() -> written() == DecisionLog.CAPACITY);
      tell(log, "after");
    }
    assertThat(ids(path)).hasSize(DecisionLog.CAPACITY + 1).endsWith("after");
    assertThat(thread.get()).startsWith("boundedElastic");
  }

  @Test
  void aDiskThatNeverReturnsCannotStopTheShutdown() {
    var diskWakes = new CompletableFuture<Void>();
    var log = log(lines -> diskWakes.join());
    tell(log, "stuck");
    log.close();
    assertThat(written()).isZero();
    diskWakes.complete(null);
  }

  @Test
  void aLineTornByAFullDiskIsCountedAndSparesTheNext() throws Exception {
    var full = new AtomicBoolean();
    try (var log =
        log(
            lines -> {
              if (!full.getAndSet(false)) {
                file.append(lines);
                return;
              }
              file.append(lines.slice(0, 20));
              lines.position(20);
              throw new IOException("No space left on device");
            })) {
      tellAndAwait(log, "before");
      full.set(true);
      tell(log, "torn");
      await().until(() -> dropped("write-failed") == 1);
      tell(log, "after");
    }
    List<String> lines = Files.readAllLines(path);
    assertThat(lines).hasSize(3);
    assertThat(id(lines.get(0))).isEqualTo("before");
    assertThat(lines.get(1)).hasSize(20);
    assertThat(id(lines.get(2))).isEqualTo("after");
    assertThat(written()).isEqualTo(2);
  }

  @Test
  void aLineTornByACrashSparesTheNextProcess() throws Exception {
    Files.writeString(path, "{\"v\":1,\"ti");
    try (var log = log(new LogFile(path))) {
      tell(log, "next");
    }
    assertThat(id(Files.readAllLines(path).get(1))).isEqualTo("next");
  }

  @Test
  void itFollowsRenamingAndTruncation() throws Exception {
    try (var log = log(file)) {
      tellAndAwait(log, "first");
      Path rotated = Files.move(path, path.resolveSibling("decisions.jsonl.1"));
      tellAndAwait(log, "second");
      assertThat(ids(rotated)).containsExactly("first");
      assertThat(ids(path)).containsExactly("second");

      Files.write(path, new byte[0], TRUNCATE_EXISTING);
      tellAndAwait(log, "third");
      assertThat(ids(path)).containsExactly("third");
    }
  }

  @Test
  void itResumesWhenItsFolderIsBack() throws Exception {
    try (var log = log(file)) {
      Files.delete(path);
      Files.delete(path.getParent());
      tell(log, "lost");
      await().until(() -> dropped("write-failed") == 1);
      Files.createDirectory(path.getParent());
      tell(log, "kept");
    }
    assertThat(ids(path)).containsExactly("kept");
  }

  @Test
  void closingWritesWhatIsQueuedInOrder() throws Exception {
    List<String> ids = IntStream.range(0, 1500).mapToObj(n -> "id-" + n).toList();
    try (var log = log(file)) {
      ids.forEach(id -> tell(log, id));
    }
    assertThat(ids(path)).isEqualTo(ids);
  }

  private DecisionLog log(DecisionLog.Disk disk) {
    return new DecisionLog(disk, EnumSet.allOf(Ending.class), "gate-1", registry);
  }

  private void tell(DecisionLog log, String id) {
    log.ended(Calls.call(id, "", Deadline.start(clock, Calls.SLA, Calls.TIMEOUT)), Calls.OK);
  }

  private void tellAndAwait(DecisionLog log, String id) {
    double before = written();
    tell(log, id);
    await().until(() -> written() > before);
  }

  private double written() {
    return registry.get("checkgate.decision.log.written").counter().count();
  }

  private double dropped(String cause) {
    return registry.get("checkgate.decision.log.dropped").tag("cause", cause).counter().count();
  }

  private static List<String> ids(Path file) throws IOException {
    return Files.readAllLines(file).stream().map(DecisionLogTest::id).toList();
  }

  private static String id(String line) {
    return JsonMapper.shared().readTree(line).get("request_id").asString();
  }
}
