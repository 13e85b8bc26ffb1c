package dev.checkgate.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.util.function.ThrowingFunction;
import org.springframework.web.reactive.function.server.HandlerFunction;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The metrics' routes, and how the management port serves any page. All of it is read-only. */
public final class ManagementRoutes {
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  /** Only its own files, and no way to turn a string into markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  private static final int PART_BYTES = 8 * 1024;

  private ManagementRoutes() {}

  public static RouterFunction<ServerResponse> metrics(
      PrometheusMeterRegistry registry, RouteMeters routes) {
    var scrape =
        new SharedScrape(
            () -> routes.whileUnchanged(registry::scrape).getBytes(UTF_8),
            Schedulers.boundedElastic());
    HandlerFunction<ServerResponse> metrics =
        request -> scrape.next().flatMap(body -> respond(PROMETHEUS_TEXT, body));
    return RouterFunctions.route()
        .GET("/metrics", metrics)
        .GET("/actuator/prometheus", metrics)
        .build();
  }

  /** The text is made off the event loop, so it may take locks and read files. */
  public static HandlerFunction<ServerResponse> page(
      String type, ThrowingFunction<ServerRequest, String> text) {
    return request ->
        Mono.fromCallable(() -> text.apply(request))
            .subscribeOn(Schedulers.boundedElastic())
            .flatMap(body -> respond(type, body.getBytes(UTF_8)));
  }

  /** In parts, so that slow readers of one large page do not each hold a copy of it. */
  private static Mono<ServerResponse> respond(String type, byte[] body) {
    return ServerResponse.ok()
        .header("content-type", type)
        .header("content-security-policy", POLICY)
        .header("cache-control", "no-store")
        .header("x-content-type-options", "nosniff")
        .contentLength(body.length)
        .body(
            (response, codecs) ->
                response.writeWith(
                    DataBufferUtils.read(
                        new ByteArrayResource(body), response.bufferFactory(), PART_BYTES)));
  }
}
