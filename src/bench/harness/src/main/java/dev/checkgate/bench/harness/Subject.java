package dev.checkgate.bench.harness;

import java.io.FileNotFoundException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The programs under comparison, and how each is started. */
enum Subject {
  CHECKGATE("Checkgate", "#0f8a5f"),
  HAPROXY("HAProxy", "#1c2330"),
  TOMCAT_200("Tomcat, 200 threads", "#cf3535"),
  TOMCAT_1200("Tomcat, 1200 threads", "#e69500"),
  TOMCAT_VIRTUAL("Tomcat, virtual threads", "#8a4fd1"),
  HELIDON("Helidon SE", "#2563c9"),
  WEBFLUX("WebFlux, untuned", "#d866a8"),
  CLOUD_GATEWAY("Spring Cloud Gateway", "#38b2cc"),
  // These differ only in their limit, and meet only the overload.
  VIRTUAL_STARTER("Tomcat, virtual threads, the starter", "#5b2a9d"),
  VIRTUAL_VEGAS("Tomcat, virtual threads, Vegas", "#b99be3"),
  WEBFLUX_STARTER("WebFlux, the starter", "#9c1f68"),
  WEBFLUX_VEGAS("WebFlux, Vegas", "#eaa6cd"),
  WEBFLUX_TUNED("WebFlux, a semaphore", "#8c6d7f");

  static final Path CHECKOUT = Path.of(System.getProperty("checkout", "."));

  /** Checks at the validator at once; it equals Checkgate's default ceiling. */
  private static final int LIMIT = 2000;

  final String title;
  final String colour;

  Subject(String title, String colour) {
    this.title = title;
    this.colour = colour;
  }

  /** The name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  boolean takesPartIn(Scenario scenario) {
    if (!path().equals("/check")) {
      return scenario == Scenario.OVERLOAD;
    }
    return scenario != Scenario.BLOCKING
        || !List.of(HAPROXY, WEBFLUX, CLOUD_GATEWAY).contains(this);
  }

  String path() {
    return switch (this) {
      case VIRTUAL_STARTER, WEBFLUX_STARTER -> "/check/starter";
      case VIRTUAL_VEGAS, WEBFLUX_VEGAS -> "/check/vegas";
      case WEBFLUX_TUNED -> "/check/tuned";
      default -> "/check";
    };
  }

  /** Where a fixed limit can be set, a second route has it set to the validator's capacity. */
  String overloadPath() {
    return this == CHECKGATE || this == WEBFLUX || !path().equals("/check")
        ? path()
        : "/check/tuned";
  }

  /** With no validator, the subject runs the blocking check in its own process. */
  ProcessBuilder command(int port, @Nullable String validator, List<String> jvmOptions)
      throws FileNotFoundException {
    var builder = new ProcessBuilder();
    builder
        .environment()
        .putAll(
            Map.of(
                "LISTEN_ADDR", "127.0.0.1:" + port,
                "HAPROXY_VALIDATOR", String.valueOf(validator),
                "HAPROXY_LIMIT", "" + LIMIT,
                "HAPROXY_TUNED_LIMIT", "" + Scenario.OVERLOAD_WORKERS.getFirst()));
    List<String> java =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+ExitOnOutOfMemoryError"));
    java.addAll(jvmOptions);
    return builder.command(
        switch (this) {
          case CHECKGATE -> checkgate(java, validator);
          case HAPROXY -> List.of("haproxy", "-db", "-f", file("src/bench/haproxy.cfg"));
          case TOMCAT_200 -> module(java, "tomcat", port, validator);
          case TOMCAT_1200 ->
              module(java, "tomcat", port, validator, "--server.tomcat.threads.max=1200");
          case TOMCAT_VIRTUAL, VIRTUAL_STARTER, VIRTUAL_VEGAS ->
              module(java, "tomcat", port, validator, "--spring.threads.virtual.enabled=true");
          case WEBFLUX_STARTER, WEBFLUX_VEGAS, WEBFLUX_TUNED ->
              module(java, "webflux", port, validator);
          case HELIDON, WEBFLUX, CLOUD_GATEWAY -> module(java, toString(), port, validator);
        });
  }

  private static List<String> checkgate(List<String> java, @Nullable String validator)
      throws FileNotFoundException {
    java.addAll(
        List.of("-jar", file("target/checkgate.jar"), "serve", "--management.server.port=0"));
    java.add(
        validator == null
            ? "--checkgate.blocking.jars=" + file("src/bench/plugin/target/plugin.jar")
            : "--checkgate.validator.urls=http://" + validator + "/check");
    return java;
  }

  private static List<String> module(
      List<String> java, String name, int port, @Nullable String validator, String... arguments)
      throws FileNotFoundException {
    java.addAll(
        List.of(
            "-Dserver.address=127.0.0.1",
            "-Dserver.port=" + port,
            "-Dlimit=" + LIMIT,
            "-Dtuned-limit=" + Scenario.OVERLOAD_WORKERS.getFirst()));
    if (validator != null) {
      java.add("-Dvalidator=http://" + validator + "/check");
    }
    java.addAll(List.of("-jar", file("src/bench/" + name + "/target/" + name + ".jar")));
    java.addAll(List.of(arguments));
    return java;
  }

  private static String file(String name) throws FileNotFoundException {
    Path path = CHECKOUT.resolve(name);
    if (!Files.exists(path)) {
      throw new FileNotFoundException(name + " is missing");
    }
    return path.toString();
  }
}
