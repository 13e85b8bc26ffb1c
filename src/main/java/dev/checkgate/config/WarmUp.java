package dev.checkgate.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.io.EventLoops;
import dev.checkgate.tls.ThrowawayBundle;
import dev.checkgate.tls.TlsContexts;
import dev.checkgate.transport.ValidatorUrl;
import dev.checkgate.transport.ValidatorUrl.Protocol;
import io.netty.buffer.Unpooled;
import io.netty.handler.ssl.ClientAuth;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.resources.ConnectionProvider;

/**
 * Gets the JIT to compile the path of a check before the first real one comes. It drives a second,
 * throwaway gateway with the same protocols against validators of its own, so the real validators,
 * metrics, limits and quota see nothing of it.
 */
final class WarmUp {
  private static final Logger log = LoggerFactory.getLogger(WarmUp.class);
  private static final String BUNDLE = "warm-up";
  private static final String HANG = "x-hang";
  private static final int CALLERS = 64;
  private static final byte[] REQUEST =
      ("{\"request_id\":\"warm-up\",\"note\":\"" + "n".repeat(8000) + "\"}").getBytes(UTF_8);

  private final Setup real;
  private final EventLoops loops;
  private final Resources resources;
  private final DefaultSslBundleRegistry bundles = new DefaultSslBundleRegistry();
  private final TlsContexts tls = new TlsContexts(bundles);

  private WarmUp(Setup real, EventLoops loops, Resources resources) {
    this.real = real;
    this.loops = loops;
    this.resources = resources;
  }

  /** Returns the number of checks that were answered. */
  static long run(Setup real, EventLoops loops) {
    if (real.settings().warmUp().isZero()) {
      return 0;
    }
    try (var resources = new Resources()) {
      long checks = new WarmUp(real, loops, resources).drive();
      log.info("Warmed up with {} checks against an internal validator", checks);
      return checks;
    }
  }

  private long drive() {
    if (real.tls().callers() != null || real.tls().validators() != null) {
      bundles.registerBundle(BUNDLE, ThrowawayBundle.create());
    }
    Gateway twin = resources.add(new Gateway(twinSetup(), loops));
    HttpClient http2 = caller(twin, true);
    HttpClient http1 = caller(twin, false);
    long end = System.nanoTime() + real.settings().warmUp().toNanos();
    return Flux.range(0, Integer.MAX_VALUE)
        .takeUntil(n -> System.nanoTime() - end > 0)
        .flatMap(n -> post(n % 4 == 0 ? http1 : http2, n % 49 == 48), CALLERS)
        .filter(status -> status == 200)
        .count()
        .blockOptional()
        .orElseThrow();
  }

  private Setup twinSetup() {
    List<String> urls = real.settings().validator().urls();
    var protocols =
        urls.stream().map(url -> ValidatorUrl.parse(url).protocol()).distinct().toList();
    Map<String, Object> settings = new HashMap<>();
    settings.put("LISTEN_ADDR", "127.0.0.1:0");
    settings.put("BACKEND_NAME", real.name());
    settings.put("management.server.port", -1);
    settings.put(
        "checkgate.validator.urls",
        urls.isEmpty()
            ? validator(Protocol.HTTP)
            : String.join(",", protocols.stream().map(this::validator).toList()));
    // Some checks wait, some are refused and some time out: code that the JIT has never seen run
    // would be thrown away and compiled again at the worst moment, as overload begins.
    settings.put("checkgate.bulkhead.max-concurrent", CALLERS * 3 / 4);
    settings.put("checkgate.bulkhead.max-wait", "5ms");
    // Cold code is slow, and no breaker is to open over that.
    settings.put("checkgate.validator.timeout", "30s");
    settings.put("checkgate.sla", "1h");
    settings.put("checkgate.rate-limit.per-second", 1_000_000);
    settings.put("checkgate.response", real.settings().response().name());
    if (real.tls().callers() != null) {
      settings.put("server.ssl.bundle", BUNDLE);
    }
    if (real.tls().validators() != null) {
      settings.put("checkgate.validator.ssl-bundle", BUNDLE);
    }
    return Setup.of(settings, bundles);
  }

  /** Starts a validator that approves at once, and returns its URL. */
  private String validator(Protocol protocol) {
    HttpServer server =
        HttpServer.create()
            .runOn(loops.group())
            .host("127.0.0.1")
            .protocol(protocol == Protocol.H2C ? HttpProtocol.H2C : HttpProtocol.HTTP11)
            .http2Settings(spec -> spec.maxConcurrentStreams(CALLERS).initialWindowSize(1 << 22))
            // Opening connections is the first thing that real load makes the gateway do.
            .maxKeepAliveRequests(10)
            .handle(
                (request, response) ->
                    request.receive().then(Mono.defer(() -> approve(request, response))));
    if (protocol == Protocol.HTTPS) {
      server =
          server
              .protocol(HttpProtocol.H2, HttpProtocol.HTTP11)
              .secure(spec -> spec.sslContext(tls.forServer(BUNDLE, ClientAuth.NONE)));
    }
    DisposableServer bound = server.bindNow();
    resources.add(bound::disposeNow);
    String host = protocol == Protocol.HTTPS ? "localhost" : "127.0.0.1";
    return protocol.name().toLowerCase(Locale.ROOT) + "://" + host + ":" + bound.port();
  }

  private static Mono<Void> approve(HttpServerRequest request, HttpServerResponse response) {
    return request.requestHeaders().contains(HANG)
        ? Mono.never()
        : response.header("content-type", "application/json").sendString(Mono.just("{}")).then();
  }

  private HttpClient caller(Gateway twin, boolean http2) {
    ConnectionProvider pool =
        ConnectionProvider.builder("warm-up")
            .maxConnections(http2 ? 4 : CALLERS)
            .pendingAcquireMaxCount(CALLERS)
            .build();
    resources.add(() -> pool.disposeLater().block());
    HttpClient client =
        HttpClient.create(pool)
            .runOn(loops.group())
            .host("localhost")
            .port(twin.address().getPort())
            .headers(headers -> headers.set("content-type", "application/json"));
    if (real.tls().callers() == null) {
      return client.protocol(http2 ? HttpProtocol.H2C : HttpProtocol.HTTP11);
    }
    return client
        .protocol(http2 ? HttpProtocol.H2 : HttpProtocol.HTTP11)
        .secure(spec -> spec.sslContext(tls.forClient(BUNDLE, http2)));
  }

  private static Mono<Integer> post(HttpClient client, boolean timeOut) {
    return (timeOut
            ? client.headers(headers -> headers.set("x-timeout-ms", 50).set(HANG, 1))
            : client)
        .post()
        .uri("/check")
        .send(Mono.fromSupplier(() -> Unpooled.wrappedBuffer(REQUEST)))
        .responseSingle((response, body) -> body.then(Mono.just(response.status().code())))
        .onErrorComplete();
  }
}
