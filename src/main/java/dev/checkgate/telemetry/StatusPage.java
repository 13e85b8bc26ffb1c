package dev.checkgate.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import org.springframework.core.io.ClassPathResource;

/** The status page's files. They are fixed text: the browser reads /metrics and does the rest. */
final class StatusPage {
  /** Only its own files, and no way to turn a string into markup. */
  static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  private static final String UPLOT = "META-INF/resources/webjars/uplot/1.6.30/dist/";
  private static final String SCRIPT = "text/javascript; charset=utf-8";
  private static final String STYLE = "text/css; charset=utf-8";

  static final List<File> FILES =
      List.of(
          new File("/", "text/html; charset=utf-8", "status/index.html"),
          new File("/icon.svg", "image/svg+xml", "status/icon.svg"),
          new File("/page.css", STYLE, "status/page.css"),
          new File("/page.js", SCRIPT, "status/page.js"),
          new File("/meters.js", SCRIPT, "status/meters.js"),
          new File("/verdict.js", SCRIPT, "status/verdict.js"),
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
}
