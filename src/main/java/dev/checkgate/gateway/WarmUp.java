package dev.checkgate.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.check.EventLoops;
import dev.checkgate.validator.ValidatorUrl;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.resources.ConnectionProvider;

/**
 * Gets the JIT to compile the path of a check before the first real one comes. It drives a second,
 * throwaway gateway against a validator of its own, so the real validators, metrics, limits and
 * quota see nothing of it.
 */
final class WarmUp {
  private static final Logger log = LoggerFactory.getLogger(WarmUp.class);
  private static final int CALLERS = 64;
  private static final byte[] REQUEST =
      ("{\"request_id\":\"warm-up\",\"note\":\"" + "n".repeat(8000) + "\"}").getBytes(UTF_8);

  private WarmUp() {}

  static void run(Settings real, EventLoops loops) {
    if (real.warmUp().isZero()) {
      return;
    }
    try (var resources = new Resources()) {
      DisposableServer validator = validator(loops);
      resources.add(validator::disposeNow);
      var twin = resources.add(new Gateway(twinOf(real, validator.port()), loops));
      HttpClient http2 = caller(HttpProtocol.H2C, twin, loops, resources);
      HttpClient http1 = caller(HttpProtocol.HTTP11, twin, loops, resources);
      long end = System.nanoTime() + real.warmUp().toNanos();
      Long checks =
          Flux.range(0, Integer.MAX_VALUE)
              .takeWhile(n -> System.nanoTime() < end)
              .flatMap(n -> post(n % 4 == 0 ? http1 : http2), CALLERS)
              .count()
              .block();
      log.info("Warmed up with {} checks against an internal validator", checks);
    }
  }

  private static Setup twinOf(Settings real, int validatorPort) {
    List<String> urls =
        real.validator().urls().stream()
            .map(
                url ->
                    ValidatorUrl.parse(url).protocol() == ValidatorUrl.Protocol.HTTP
                        ? "http"
                        : "h2c")
            .distinct()
            .map(scheme -> scheme + "://127.0.0.1:" + validatorPort + "/")
            .toList();
    return Setup.of(
        Map.of(
            "LISTEN_ADDR",
            "127.0.0.1:0",
            "BACKEND_NAME",
            "warm-up",
            "management.server.port",
            -1,
            "checkgate.validator.urls",
            urls.isEmpty() ? "http://127.0.0.1:" + validatorPort : String.join(",", urls),
            "checkgate.validator.timeout",
            "5s",
            "checkgate.sla",
            "6s",
            "checkgate.rate-limit.per-second",
            1_000_000,
            "checkgate.response",
            real.response().name()));
  }

  private static DisposableServer validator(EventLoops loops) {
    return HttpServer.create()
        .runOn(loops.group())
        .host("127.0.0.1")
        .protocol(HttpProtocol.HTTP11, HttpProtocol.H2C)
        .http2Settings(spec -> spec.maxConcurrentStreams(4096).initialWindowSize(1 << 22))
        // Opening connections is the first thing that real load makes the gateway do.
        .maxKeepAliveRequests(10)
        .handle(
            (request, response) ->
                request
                    .receive()
                    .then()
                    .then(
                        response
                            .header("content-type", "application/json")
                            .sendString(Mono.just("{\"valid\":true}"))
                            .then()))
        .bindNow();
  }

  private static HttpClient caller(
      HttpProtocol protocol, Gateway twin, EventLoops loops, Resources resources) {
    ConnectionProvider pool =
        ConnectionProvider.builder("warm-up")
            .maxConnections(protocol == HttpProtocol.H2C ? 4 : CALLERS)
            .pendingAcquireMaxCount(CALLERS)
            .build();
    resources.add(() -> pool.disposeLater().block());
    return HttpClient.create(pool)
        .runOn(loops.group())
        .protocol(protocol)
        .remoteAddress(twin::address)
        .responseTimeout(Duration.ofSeconds(10))
        .headers(headers -> headers.set("content-type", "application/json"));
  }

  private static Mono<Integer> post(HttpClient client) {
    return client
        .post()
        .uri("/check")
        .send(Mono.fromSupplier(() -> Unpooled.wrappedBuffer(REQUEST)))
        .responseSingle((response, body) -> body.then(Mono.just(response.status().code())))
        .onErrorComplete();
  }
}
