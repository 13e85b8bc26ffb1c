package dev.checkgate.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.io.EventLoops;
import dev.checkgate.support.Guards;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.StubValidator.Received;
import dev.checkgate.support.TestGateway;
import io.netty.channel.ChannelOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.convert.DurationStyle;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/**
 * Mixed faults on both sides. Whatever happens, a 200 is the caller's own, and every permit and
 * byte comes back. {@code -Dsoak=10m} makes it long enough to show that memory is flat.
 */
class SoakTest {
  private static final Duration LENGTH =
      DurationStyle.detectAndParse(System.getProperty("soak", "4s"));
  private static final int ROUNDS = 10;

  private final Random random = new Random(7);
  private final Map<String, Integer> endings = new ConcurrentSkipListMap<>();

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void everythingComesBack() {
    var pool =
        ConnectionProvider.builder("soak").maxConnections(64).pendingAcquireMaxCount(-1).build();
    try (var loops = new EventLoops("callers", 1);
        var first = new StubValidator().behave(this::misbehave);
        var second = new StubValidator().behave(this::misbehave);
        var gateway =
            new TestGateway(
                "validator.urls=" + first.url("http") + "," + second.url("h2c"),
                "sla=600ms",
                "validator.timeout=500ms",
                "max-body=128KB",
                "bulkhead.max-concurrent=24",
                "upload-timeout=1s")) {
      HttpClient client =
          HttpClient.create(pool)
              .option(ChannelOption.ALLOCATOR, Guards.UNTRACKED)
              .runOn(loops.group())
              .host("127.0.0.1")
              .port(gateway.port());
      List<Long> usedMiB = new ArrayList<>();
      for (int round = 0; round < ROUNDS; round++) {
        // In some rounds one validator hangs altogether, so that its breaker opens and closes.
        first.behave(round % 4 == 2 ? check -> {} : this::misbehave);
        long end = System.nanoTime() + LENGTH.toNanos() / ROUNDS;
        Flux.range(0, Integer.MAX_VALUE)
            .takeUntil(n -> System.nanoTime() - end > 0)
            .flatMap(
                n -> call(client.protocol(n % 2 == 0 ? HttpProtocol.H2C : HttpProtocol.HTTP11), n),
                32)
            .doOnNext(ending -> endings.merge(ending, 1, Integer::sum))
            .blockLast();
        assertThat(Guards.leaks()).isEmpty();
        usedMiB.add(
            ((long) gateway.metric("jvm_memory_used_bytes", "area=\"heap\"")
                    + (long) gateway.metric("jvm_buffer_memory_used_bytes"))
                >> 20);
      }
      pool.disposeLater().block();
      System.out.println("Soak: " + endings + ", MiB after each round: " + usedMiB);
      assertThat(endings).doesNotContainKeys("crossed", "500 check-failed");
      // Some of the faults are answers, so a gateway that fails every call cannot pass.
      assertThat(endings).containsKey("200");
      assertThat(endings.get("200")).isGreaterThan(endings.getOrDefault("502", 0));
      if (LENGTH.toMinutes() >= 1) {
        assertThat(endings).containsKeys("200", "502", "503", "504", "413", "left");
        assertThat(usedMiB.get(ROUNDS - 1)).isLessThan(usedMiB.get(ROUNDS / 3) + 16);
      }
    }
  }

  private void misbehave(Received check) {
    switch (random.nextInt(40)) {
      case 0 -> {} // Never answers.
      case 1 -> check.hangUp();
      case 2 -> check.answer(503, "busy");
      case 3 -> check.answer(200, new byte[200_000]);
      default -> check.echo();
    }
  }

  private Mono<String> call(HttpClient client, int n) {
    int dice = random.nextInt(40);
    String body = n + " ".repeat(dice == 0 ? 200_000 : 8000);
    Flux<String> upload = dice == 1 ? Flux.just(body).concatWith(Mono.never()) : Flux.just(body);
    return client
        .headers(headers -> headers.set("x-timeout-ms", dice == 2 ? "12" : "1000"))
        .post()
        .uri("/check")
        .send((request, out) -> out.sendString(upload))
        .responseSingle(
            (response, answer) ->
                answer
                    .asString()
                    .map(
                        text ->
                            response.status().code() == 200 && !text.equals(body)
                                ? "crossed"
                                : text.contains("check-failed")
                                    ? "500 check-failed"
                                    : "" + response.status().code()))
        .timeout(Duration.ofMillis(dice == 3 ? 5 : 10_000), Mono.just("left"))
        .onErrorReturn("cut");
  }
}
