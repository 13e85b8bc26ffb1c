package dev.checkgate.status;

import static dev.checkgate.telemetry.ManagementRoutes.page;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import org.springframework.core.io.ClassPathResource;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;

/** Serves the page's files, which are fixed text, and the report that they draw. */
public final class StatusPage {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE).build();

  private static final String UPLOT = "META-INF/resources/webjars/uplot/1.6.30/dist/";
  private static final String SCRIPT = "text/javascript; charset=utf-8";
  private static final String STYLE = "text/css; charset=utf-8";

  static final List<File> FILES =
      List.of(
          new File("/", "text/html; charset=utf-8", "status/index.html"),
          new File("/icon.svg", "image/svg+xml", "status/icon.svg"),
          new File("/page.css", STYLE, "status/page.css"),
          new File("/page.js", SCRIPT, "status/page.js"),
          new File("/tables.js", SCRIPT, "status/tables.js"),
          new File("/text.js", SCRIPT, "status/text.js"),
          new File("/panels.js", SCRIPT, "status/panels.js"),
          new File("/chart.js", SCRIPT, "status/chart.js"),
          new File("/uplot.css", STYLE, UPLOT + "uPlot.min.css"),
          new File("/uplot.js", SCRIPT, UPLOT + "uPlot.iife.min.js"));

  record File(String path, String type, String resource) {
    String text() throws IOException {
      return new ClassPathResource(resource, StatusPage.class.getClassLoader())
          .getContentAsString(UTF_8);
    }
  }

  private StatusPage() {}

  public static RouterFunction<ServerResponse> routes(Status status) {
    var routes = RouterFunctions.route();
    FILES.forEach(file -> routes.GET(file.path(), page(file.type(), request -> file.text())));
    return routes
        .GET("/status", page("application/json", request -> json(status, request)))
        .build();
  }

  private static String json(Status status, ServerRequest request) {
    return JSON.writeValueAsString(
        status.report(
            request.queryParam("route").orElse(""), request.queryParam("after").orElse("")));
  }
}
