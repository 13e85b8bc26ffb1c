package dev.checkgate.bench.tomcat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.springframework.http.MediaType.APPLICATION_JSON;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import dev.checkgate.core.RefusedException;
import dev.checkgate.spring.Guards;
import java.net.URI;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;

/** One controller for all three thread models. Without a validator, it checks in the process. */
@SpringBootApplication
@RestController
public class TomcatSubject {
  private static final int TIMEOUT_MS = 250;
  private static final int MAX_WAIT_MS = 50;

  private final @Nullable URI validator;
  private final Semaphore roomy;
  private final Semaphore tuned;
  private final Limiter<Void> vegas;
  private final RestClient client;
  private final RestClient guardedClient;

  TomcatSubject(
      @Value("${validator:#{null}}") @Nullable URI validator,
      Guards guards,
      @Value("${limit}") int limit,
      @Value("${tuned-limit}") int tunedLimit) {
    this.validator = validator;
    this.roomy = new Semaphore(limit);
    this.tuned = new Semaphore(tunedLimit);
    var pool =
        PoolingHttpClientConnectionManagerBuilder.create()
            .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.LAX)
            .setMaxConnPerRoute(limit)
            .setMaxConnTotal(limit)
            .setDefaultConnectionConfig(
                ConnectionConfig.custom()
                    .setConnectTimeout(TIMEOUT_MS, MILLISECONDS)
                    .setSocketTimeout(TIMEOUT_MS, MILLISECONDS)
                    .build())
            .build();
    var factory =
        new HttpComponentsClientHttpRequestFactory(
            HttpClients.custom()
                .setConnectionManager(pool)
                .disableAuthCaching()
                .disableAutomaticRetries()
                .disableConnectionState()
                .disableContentCompression()
                .disableCookieManagement()
                .disableRedirectHandling()
                .build());
    this.client = RestClient.builder().requestFactory(factory).build();
    this.guardedClient =
        client.mutate().requestInterceptor(guards.interceptor("validator")).build();
    this.vegas =
        SimpleLimiter.newBuilder()
            .limit(
                WindowedLimit.newBuilder()
                    .build(
                        VegasLimit.newBuilder()
                            .initialLimit(tunedLimit)
                            .maxConcurrency(limit)
                            .build()))
            .build();
  }

  public static void main(String[] args) {
    SpringApplication.run(TomcatSubject.class, args);
  }

  @GetMapping("/healthz")
  String health() {
    return "ok";
  }

  @PostMapping("/check")
  ResponseEntity<byte[]> check(@RequestBody byte[] body) throws InterruptedException {
    return guarded(roomy, body);
  }

  @PostMapping("/check/tuned")
  ResponseEntity<byte[]> checkTuned(@RequestBody byte[] body) throws InterruptedException {
    return guarded(tuned, body);
  }

  @PostMapping("/check/starter")
  ResponseEntity<byte[]> checkWithStarter(@RequestBody byte[] body) {
    try {
      return forward(guardedClient, body);
    } catch (RefusedException | RestClientException e) {
      return ResponseEntity.status(HttpStatus.TOO_MANY_REQUESTS).build();
    }
  }

  @PostMapping("/check/vegas")
  ResponseEntity<byte[]> checkWithVegas(@RequestBody byte[] body) {
    Limiter.Listener permit = vegas.acquire(null).orElse(null);
    if (permit == null) {
      return ResponseEntity.status(HttpStatus.TOO_MANY_REQUESTS).build();
    }
    try {
      ResponseEntity<byte[]> answer = forward(client, body);
      permit.onSuccess();
      return answer;
    } catch (RestClientException e) {
      permit.onDropped();
      return ResponseEntity.status(HttpStatus.GATEWAY_TIMEOUT).build();
    }
  }

  private ResponseEntity<byte[]> guarded(Semaphore permits, byte[] body)
      throws InterruptedException {
    if (!permits.tryAcquire(MAX_WAIT_MS, MILLISECONDS)) {
      // Not 503, after which Tomcat closes the caller's connection.
      return ResponseEntity.status(HttpStatus.TOO_MANY_REQUESTS).build();
    }
    try {
      return validator == null ? checkHere() : forward(client, body);
    } catch (RestClientException e) {
      return ResponseEntity.status(HttpStatus.GATEWAY_TIMEOUT).build();
    } finally {
      permits.release();
    }
  }

  private ResponseEntity<byte[]> forward(RestClient via, byte[] body) {
    return via.post()
        .uri(Objects.requireNonNull(validator))
        .contentType(APPLICATION_JSON)
        .body(body)
        .exchangeForRequiredValue(
            (request, answer) ->
                ResponseEntity.status(answer.getStatusCode())
                    .contentType(APPLICATION_JSON)
                    .body(answer.getBody().readAllBytes()));
  }

  private static ResponseEntity<byte[]> checkHere() throws InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextLong(100, 201));
    return ResponseEntity.ok()
        .contentType(APPLICATION_JSON)
        .body("{\"backend\":\"in-process\"}".getBytes(UTF_8));
  }
}
