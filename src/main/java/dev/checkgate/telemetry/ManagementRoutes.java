package dev.checkgate.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.concurrent.Callable;
import org.springframework.web.reactive.function.server.HandlerFunction;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.json.JsonMapper;

/** What the management port serves: the metrics and the status page. All of it is read-only. */
public final class ManagementRoutes {
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private ManagementRoutes() {}

  public static RouterFunction<ServerResponse> of(
      PrometheusMeterRegistry registry, HeaviestCallers callers) {
    var metrics = page(PROMETHEUS_TEXT, registry::scrape);
    var routes =
        RouterFunctions.route().GET("/metrics", metrics).GET("/actuator/prometheus", metrics);
    routes.GET(
        "/callers",
        page("application/json", () -> JsonMapper.shared().writeValueAsString(callers.rows())));
    StatusPage.FILES.forEach(file -> routes.GET(file.path(), page(file.type(), file::text)));
    return routes.build();
  }

  private static HandlerFunction<ServerResponse> page(String type, Callable<String> text) {
    return request ->
        Mono.fromCallable(text)
            .subscribeOn(Schedulers.boundedElastic()) // A scrape takes locks and reads files.
            .flatMap(
                body ->
                    ServerResponse.ok()
                        .header("content-type", type)
                        .header("content-security-policy", StatusPage.POLICY)
                        .header("cache-control", "no-store")
                        .header("x-content-type-options", "nosniff")
                        .bodyValue(body.getBytes(UTF_8)));
  }
}
