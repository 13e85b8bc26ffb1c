package dev.checkgate.config;

import dev.checkgate.io.EventLoops;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.tls.ThrowawayBundle;
import dev.checkgate.tls.TlsContexts;
import dev.checkgate.transport.ValidatorUrl;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.ssl.ClientAuth;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundles;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.resources.ConnectionProvider;

/** The warm-up's callers and validators. They speak the protocols that the real ones will. */
final class WarmUpTraffic implements AutoCloseable {
  static final String BUNDLE = "warm-up";
  static final int CALLERS = 64;

  private static final String HANG = "x-hang";

  /** So many checks take in every kind. Those of one kind come in a row, to fill their bulkhead. */
  private static final int ROUND = 2048;

  private final Settings real;
  private final EventLoops loops;
  private final Map<ValidatorUrl.Scheme, String> validators =
      new EnumMap<>(ValidatorUrl.Scheme.class);
  private final List<Runnable> closers = new ArrayList<>();
  private final DefaultSslBundleRegistry bundles = new DefaultSslBundleRegistry();
  private final TlsContexts tls = new TlsContexts(bundles);

  WarmUpTraffic(Settings real, EventLoops loops) {
    this.real = real;
    this.loops = loops;
    if (real.tls().callers() != null || !real.tls().validators().isEmpty()) {
      bundles.registerBundle(BUNDLE, ThrowawayBundle.create());
    }
  }

  SslBundles bundles() {
    return bundles;
  }

  /** The URLs of a validator for each scheme that the route uses. Routes share them. */
  String validatorsFor(RouteSettings route) {
    List<ValidatorUrl> urls = route.urls();
    Stream<ValidatorUrl.Scheme> schemes =
        urls.isEmpty()
            ? Stream.of(ValidatorUrl.Scheme.HTTP)
            : urls.stream().map(ValidatorUrl::scheme);
    return schemes
        .distinct()
        .map(scheme -> validators.computeIfAbsent(scheme, this::validator))
        .collect(Collectors.joining(","));
  }

  /** A URL that takes whatever is posted to it. */
  String collector() {
    return validators.computeIfAbsent(ValidatorUrl.Scheme.HTTP, this::validator);
  }

  /** Sends checks until told that it is enough, and returns how many were approved. */
  long send(int port, BooleanSupplier enough) {
    HttpClient http2 = caller(port, true);
    HttpClient http1 = caller(port, false);
    List<WarmUpRequest> kinds =
        real.routes().stream().map(WarmUpRequest::forRoute).flatMap(List::stream).toList();
    int run = ROUND / kinds.size() + 1;
    return Flux.range(0, Integer.MAX_VALUE)
        .takeUntil(n -> enough.getAsBoolean())
        .flatMap(
            n -> {
              WarmUpRequest kind = kinds.get(n / run % kinds.size());
              return send(n % 4 == 0 && !kind.grpc() ? http1 : http2, kind, n % 49 == 48);
            },
            CALLERS)
        .filter(status -> status == 200)
        .count()
        .blockOptional()
        .orElseThrow();
  }

  private String validator(ValidatorUrl.Scheme scheme) {
    HttpServer server =
        HttpServer.create()
            .runOn(loops.group())
            .host("127.0.0.1")
            .protocol(scheme == ValidatorUrl.Scheme.H2C ? HttpProtocol.H2C : HttpProtocol.HTTP11)
            .http2Settings(spec -> spec.maxConcurrentStreams(CALLERS).initialWindowSize(1 << 22))
            // Opening connections is the first thing that real load makes the gateway do.
            .maxKeepAliveRequests(10)
            .handle(
                (request, response) ->
                    request.receive().then(Mono.defer(() -> approve(request, response))));
    if (scheme == ValidatorUrl.Scheme.HTTPS) {
      server =
          server
              .protocol(HttpProtocol.H2, HttpProtocol.HTTP11)
              .secure(spec -> spec.sslContext(tls.forServer(BUNDLE, ClientAuth.NONE)));
    }
    DisposableServer bound = server.bindNow();
    closers.add(bound::disposeNow);
    String host = scheme == ValidatorUrl.Scheme.HTTPS ? "localhost" : "127.0.0.1";
    return scheme.name().toLowerCase(Locale.ROOT) + "://" + host + ":" + bound.port();
  }

  private static Mono<Void> approve(HttpServerRequest request, HttpServerResponse response) {
    if (request.requestHeaders().contains(HANG)) {
      return Mono.never();
    }
    if (Grpc.isNamedIn(request.requestHeaders())) {
      return response
          .header("content-type", Grpc.TYPE)
          .trailerHeaders(trailers -> trailers.set("grpc-status", 0))
          .sendByteArray(Mono.just(Grpc.frame()))
          .then();
    }
    return response
        .header("content-type", "application/json")
        .header("content-length", "2")
        .sendString(Mono.just(request.method().equals(HttpMethod.HEAD) ? "" : "{}"))
        .then();
  }

  private HttpClient caller(int port, boolean http2) {
    ConnectionProvider pool =
        ConnectionProvider.builder("warm-up")
            .maxConnections(http2 ? 4 : CALLERS)
            .pendingAcquireMaxCount(CALLERS)
            .build();
    closers.add(() -> pool.disposeLater().block());
    HttpClient client = HttpClient.create(pool).runOn(loops.group()).host("localhost").port(port);
    if (real.tls().callers() == null) {
      return client.protocol(http2 ? HttpProtocol.H2C : HttpProtocol.HTTP11);
    }
    return client
        .protocol(http2 ? HttpProtocol.H2 : HttpProtocol.HTTP11)
        .secure(spec -> spec.sslContext(tls.forClient(BUNDLE, http2)));
  }

  private static Mono<Integer> send(HttpClient client, WarmUpRequest kind, boolean timeOut) {
    return client
        .headers(
            headers -> {
              headers.set("content-type", kind.grpc() ? Grpc.TYPE : "application/json");
              if (timeOut) {
                headers.set("x-timeout-ms", 50).set(HANG, 1);
              }
            })
        .request(kind.method())
        .uri(kind.path())
        .send(Mono.fromSupplier(() -> Unpooled.wrappedBuffer(kind.body())))
        .responseSingle((response, answer) -> answer.then(Mono.just(response.status().code())))
        .onErrorComplete();
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
