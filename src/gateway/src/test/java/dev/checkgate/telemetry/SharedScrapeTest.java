package dev.checkgate.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.TestGateway;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.scheduler.VirtualTimeScheduler;

class SharedScrapeTest {
  private final AtomicInteger scrapes = new AtomicInteger();

  @Test
  void readersWhoAskDuringAScrapeShareTheNextOne() {
    var release = new CompletableFuture<Void>();
    var shared =
        new SharedScrape(
            () -> {
              int number = scrapes.incrementAndGet();
              release.join();
              return new byte[number];
            },
            Schedulers.boundedElastic());
    Mono<byte[]> first = shared.next();
    await().until(() -> scrapes.get() == 1);
    var later = Stream.generate(shared::next).limit(20).toList();
    release.complete(null);
    assertThat(first.block()).hasSize(1);
    assertThat(later).allMatch(each -> each.block().length == 2);
  }

  @Test
  void aScrapeThatFailsCostsOnlyItsOwnReaders() {
    var clock = VirtualTimeScheduler.create();
    var shared = new SharedScrape(() -> new byte[scrapes.getAndIncrement() - 1], clock);
    assertThat(shared.next().toFuture()).isCompletedExceptionally();
    assertThat(shared.next().block()).isEmpty();
  }

  @Test
  void noScrapeDuringAReloadLacksASeries() {
    String urls = "validator.urls=http://127.0.0.1:1/";
    try (var gateway = new TestGateway(urls)) {
      long series = gateway.metrics().lines().filter(line -> line.contains("route=")).count();
      var reloads =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; i < 100; i++) {
                  gateway.reload(urls, "sla=" + (62 + i) + "s");
                }
              });
      do {
        assertThat(gateway.metrics().lines().filter(line -> line.contains("route=")).count())
            .isEqualTo(series);
      } while (!reloads.isDone());
      reloads.join();
    }
  }
}
