package dev.checkgate.fleet;

import static dev.checkgate.support.TestGateway.HTTP1;

import dev.checkgate.support.Deployment;
import dev.checkgate.support.Program;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * The services of docker/compose.yaml as plain processes, from the same files. Each address of the
 * Compose network becomes a loopback port.
 */
final class Stand implements AutoCloseable {
  static final List<String> GATEWAYS = List.of("gateway-1", "gateway-2");
  private static final List<String> VALIDATORS = List.of("validator-1", "validator-2");
  private static final String JAVA = ProcessHandle.current().info().command().orElseThrow();

  private final JsonNode services = Deployment.services();
  private final Map<String, Integer> ports = new HashMap<>();
  private final Map<String, Program> running = new HashMap<>();

  /** The loopback port that stands for an address such as {@code gateway-1:9000}. */
  int port(String address) throws IOException {
    if (!ports.containsKey(address)) {
      ports.put(address, Program.freePort());
    }
    return ports.get(address);
  }

  void startAll(Path scratch) throws IOException {
    startRedis();
    for (String validator : VALIDATORS) {
      startCheckgate(validator, List.of());
    }
    for (String gateway : GATEWAYS) {
      startGateway(gateway);
    }
    startPrometheus(scratch);
    for (String service : VALIDATORS) {
      awaitHealthy(service);
    }
    for (String service : GATEWAYS) {
      awaitHealthy(service);
    }
    startHaproxy(port("gateway-1:9000"), port("gateway-2:9000"));
  }

  /** SIGTERM, the end of the process, a new process, and its first 200 on /healthz. */
  void restart(String gateway) throws IOException, InterruptedException {
    try (Program old = running.get(gateway)) {
      old.terminate();
    }
    startGateway(gateway);
    awaitHealthy(gateway);
  }

  void startHaproxy(int gateway1, int gateway2) throws IOException {
    start(
            "haproxy",
            List.of("haproxy", "-db", "-f", "docker/haproxy.cfg"),
            Map.of(
                "H2C_ADDR",
                local("haproxy:8080"),
                "HTTP1_ADDR",
                local("haproxy:8081"),
                "GATEWAY_1",
                "127.0.0.1:" + gateway1,
                "GATEWAY_2",
                "127.0.0.1:" + gateway2))
        .awaitThat(() -> get("haproxy:8081", "/healthz").statusCode() == 200);
  }

  HttpResponse<String> get(String address, String target) throws IOException {
    var request = HttpRequest.newBuilder(URI.create("http://" + local(address) + target));
    return HTTP1
        .sendAsync(request.timeout(Duration.ofSeconds(30)).build(), BodyHandlers.ofString())
        .join();
  }

  private void startRedis() throws IOException {
    List<String> command = command("redis");
    command.addAll(List.of("--bind", "127.0.0.1", "--port", String.valueOf(port("redis:6379"))));
    start("redis", command, Map.of());
  }

  private void startGateway(String service) throws IOException {
    startCheckgate(
        service,
        List.of(
            "--management.server.port=" + port(service + ":9001"),
            // So that nothing depends on the machine's speed.
            "--checkgate.warm-up=0s",
            "--checkgate.sla=14s",
            "--checkgate.validator.timeout=13s"));
  }

  private void startCheckgate(String service, List<String> flags) throws IOException {
    Map<String, String> variables = Deployment.environment(services.get(service));
    for (String address : List.of("validator-1:9000", "validator-2:9000", "redis:6379")) {
      String local = local(address);
      variables.replaceAll((name, value) -> value.replace("//" + address, "//" + local));
    }
    variables.put("LISTEN_ADDR", local(service + ":9000"));
    var command = new ArrayList<>(List.of(JAVA, "@docker/jvm.options", "-Xmx512m"));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-jar", "target/checkgate.jar"));
    command.addAll(command(service));
    command.addAll(flags);
    start(service, command, variables);
  }

  private void startPrometheus(Path scratch) throws IOException {
    for (String name : List.of("prometheus.yml", "alerts.yml", "gateways.yml")) {
      String text = Files.readString(Path.of("docker/prometheus", name));
      for (String gateway : GATEWAYS) {
        text = text.replace(gateway + ":9001", local(gateway + ":9001"));
      }
      Files.writeString(scratch.resolve(name), text);
    }
    start(
        "prometheus",
        List.of(
            "prometheus",
            "--config.file=" + scratch.resolve("prometheus.yml"),
            "--storage.tsdb.path=" + scratch.resolve("data"),
            "--web.listen-address=" + local("prometheus:9090")),
        Map.of());
  }

  private void awaitHealthy(String service) throws IOException {
    running.get(service).awaitThat(() -> get(service + ":9000", "/healthz").statusCode() == 200);
  }

  private List<String> command(String service) {
    return new ArrayList<>(
        services.get(service).path("command").valueStream().map(JsonNode::asString).toList());
  }

  private Program start(String service, List<String> command, Map<String, String> variables)
      throws IOException {
    var program = new Program(command, variables);
    running.put(service, program);
    return program;
  }

  private String local(String address) throws IOException {
    return "127.0.0.1:" + port(address);
  }

  @Override
  public void close() throws IOException {
    for (Program program : running.values()) {
      program.close();
    }
  }
}
