package dev.checkgate.bench.webflux;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.springframework.http.MediaType.APPLICATION_JSON;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import dev.checkgate.spring.Guards;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** Forwards bytes under each of three limits, with enough connections for all of them. */
@RestController
class LimitedRoutes {
  /** Just enough for the overload case when capacity is ample, so that it has little to unlearn. */
  private static final int VEGAS_CEILING = 350;

  private static final Duration TIMEOUT = Duration.ofMillis(250);
  private static final ResponseEntity<byte[]> REFUSAL =
      ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE).build();

  private final WebClient client;
  private final WebClient guardedClient;
  private final Semaphore tuned;
  private final Limiter<Void> vegas;

  LimitedRoutes(
      Guards guards,
      @Value("${validator}") String validator,
      @Value("${limit}") int limit,
      @Value("${tuned-limit}") int tunedLimit) {
    var connector =
        new ReactorClientHttpConnector(
            HttpClient.create(ConnectionProvider.create("validator", limit)));
    client = WebClient.builder().baseUrl(validator).clientConnector(connector).build();
    guardedClient = client.mutate().filter(guards.filter("validator")).build();
    tuned = new Semaphore(tunedLimit);
    vegas =
        SimpleLimiter.newBuilder()
            .limit(
                WindowedLimit.newBuilder()
                    .minWindowTime(200, MILLISECONDS)
                    .maxWindowTime(200, MILLISECONDS)
                    .build(
                        VegasLimit.newBuilder()
                            .initialLimit(tunedLimit)
                            .maxConcurrency(VEGAS_CEILING)
                            .build()))
            .build();
  }

  @PostMapping("/check/starter")
  Mono<ResponseEntity<byte[]>> withStarter(@RequestBody byte[] body) {
    return forward(guardedClient, body).onErrorReturn(REFUSAL);
  }

  @PostMapping("/check/tuned")
  Mono<ResponseEntity<byte[]>> withSemaphore(@RequestBody byte[] body) {
    return tuned.tryAcquire()
        ? forward(client, body)
            .timeout(TIMEOUT)
            .doFinally(signal -> tuned.release())
            .onErrorReturn(REFUSAL)
        : Mono.just(REFUSAL);
  }

  @PostMapping("/check/vegas")
  Mono<ResponseEntity<byte[]>> withVegas(@RequestBody byte[] body) {
    return vegas
        .acquire(null)
        .map(
            permit ->
                forward(client, body)
                    .timeout(TIMEOUT)
                    .doOnNext(answer -> permit.onSuccess())
                    .doOnError(error -> permit.onDropped())
                    .onErrorReturn(REFUSAL)
                    .cache()) // So that a caller who leaves loses no permit.
        .orElse(Mono.just(REFUSAL));
  }

  private static Mono<ResponseEntity<byte[]>> forward(WebClient via, byte[] body) {
    return via.post()
        .contentType(APPLICATION_JSON)
        .bodyValue(body)
        .retrieve()
        .bodyToMono(byte[].class)
        .map(answer -> ResponseEntity.ok().contentType(APPLICATION_JSON).body(answer));
  }
}
