package dev.checkgate.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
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

  private ManagementRoutes() {}

  public static RouterFunction<ServerResponse> metrics(PrometheusMeterRegistry registry) {
    var metrics = page(PROMETHEUS_TEXT, request -> registry.scrape());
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
            .flatMap(
                body ->
                    ServerResponse.ok()
                        .header("content-type", type)
                        .header("content-security-policy", POLICY)
                        .header("cache-control", "no-store")
                        .header("x-content-type-options", "nosniff")
                        .bodyValue(body.getBytes(UTF_8)));
  }
}
