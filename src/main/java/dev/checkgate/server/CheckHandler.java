package dev.checkgate.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Checker;
import dev.checkgate.io.EventLoops;
import dev.checkgate.io.LogThrottle;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;

/**
 * The traffic port's two routes. It is WebFlux's plain {@link HttpHandler}: with opaque bodies and
 * two paths, routers, codecs and sessions would only add to the cost of each check.
 */
public final class CheckHandler implements HttpHandler {

  /** The settings that the route needs. */
  public record Options(
      String path, Duration sla, Duration timeout, int maxBody, Duration uploadTimeout) {}

  /** What {@code /healthz} says. Checks are served in every phase. */
  public enum Phase {
    STARTING,
    READY,
    DRAINING
  }

  // What every exchange shares.
  final Options options;
  final EventLoops loops;
  final BodyBudget budget;
  final Checker checker;
  final CheckListener listener;
  final AtomicInteger open = new AtomicInteger();
  final LogThrottle logging = new LogThrottle();
  volatile Phase phase = Phase.STARTING;

  public CheckHandler(
      Options options,
      EventLoops loops,
      BodyBudget budget,
      Checker checker,
      CheckListener listener) {
    this.options = options;
    this.loops = loops;
    this.budget = budget;
    this.checker = checker;
    this.listener = listener;
  }

  /** Phases only move on: a warm-up that ends during the drain changes nothing. */
  public synchronized void enter(Phase next) {
    if (next.compareTo(phase) > 0) {
      phase = next;
    }
  }

  /** The exchanges accepted whose answers are not yet written. */
  public int openExchanges() {
    return open.get();
  }

  @Override
  public Mono<Void> handle(ServerHttpRequest request, ServerHttpResponse response) {
    boolean probe =
        !request.getMethod().equals(HttpMethod.POST)
            && request.getURI().getRawPath().equals("/healthz");
    return probe ? health(response) : new Exchange(this, request, response).serve();
  }

  private Mono<Void> health(ServerHttpResponse response) {
    Phase now = phase;
    String text =
        switch (now) {
          case STARTING -> "starting";
          case READY -> "ok";
          case DRAINING -> "draining";
        };
    response.setRawStatusCode(now == Phase.READY ? 200 : 503);
    response.getHeaders().setContentType(MediaType.TEXT_PLAIN);
    return response.writeWith(Mono.just(response.bufferFactory().wrap(text.getBytes(UTF_8))));
  }
}
