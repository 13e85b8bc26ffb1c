package dev.checkgate.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.check.CheckListener;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.io.EventLoops;
import dev.checkgate.io.LogThrottle;
import dev.checkgate.route.PathTree;
import dev.checkgate.route.Route;
import dev.checkgate.route.RoutePath;
import dev.checkgate.route.RouteTable;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;

/**
 * Answers /healthz, and starts a {@link ServerExchange} for any other request. It is WebFlux's
 * plain {@link HttpHandler}: with opaque bodies, its routers, codecs and sessions would only add to
 * the cost of each check.
 */
public final class CheckHandler implements HttpHandler {

  /** HAProxy probes with OPTIONS by default. */
  private static final Set<HttpMethod> PROBE_METHODS =
      Set.of(HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS);

  // What every exchange shares.
  final Supplier<RouteTable> routes;
  final Supplier<Duration> uploadTimeout;
  final EventLoops loops;
  final PathTree.Match<Route> unrouted;
  final List<CheckListener> listeners;
  final Readiness readiness;
  final AtomicInteger open = new AtomicInteger();
  final LogThrottle logging = new LogThrottle();

  public CheckHandler(
      Supplier<RouteTable> routes,
      Supplier<Duration> uploadTimeout,
      EventLoops loops,
      MemoryBudget budget,
      List<CheckListener> listeners,
      Readiness readiness) {
    this.routes = routes;
    this.uploadTimeout = uploadTimeout;
    this.loops = loops;
    this.unrouted = new PathTree.Match<>(Route.none(budget), "");
    this.listeners = List.copyOf(listeners);
    this.readiness = readiness;
  }

  /** The exchanges accepted whose answers are not yet written. */
  public int openExchanges() {
    return open.get();
  }

  @Override
  public Mono<Void> handle(ServerHttpRequest request, ServerHttpResponse response) {
    boolean probe =
        PROBE_METHODS.contains(request.getMethod())
            && request.getURI().getRawPath().equals(RoutePath.HEALTH);
    return probe ? health(request, response) : new ServerExchange(this, request, response).serve();
  }

  private Mono<Void> health(ServerHttpRequest request, ServerHttpResponse response) {
    Readiness.Phase now = readiness.phase();
    String text =
        switch (now) {
          case STARTING -> "starting";
          case READY -> "ok";
          case DRAINING -> "draining";
        };
    response.setRawStatusCode(now == Readiness.Phase.READY ? 200 : 503);
    response.getHeaders().setContentType(MediaType.TEXT_PLAIN);
    response.getHeaders().setContentLength(text.length());
    return request.getMethod().equals(HttpMethod.HEAD)
        ? response.setComplete()
        : response.writeWith(Mono.just(response.bufferFactory().wrap(text.getBytes(UTF_8))));
  }
}
