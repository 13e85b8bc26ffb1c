package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Program;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What only a real server, or a real limit of the system, can show. */
class LoadProgramsIT {
  private static final String NGINX =
      """
      daemon off;
      master_process off;
      pid nginx.pid;
      events {}
      http {
        client_body_temp_path temp;
        proxy_temp_path temp;
        fastcgi_temp_path temp;
        scgi_temp_path temp;
        uwsgi_temp_path temp;
        server {
          listen 127.0.0.1:%d http2;
          keepalive_requests 5;
          access_log access.log;
          return 200 '{}';
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void everyCheckReachesAnNginxThatRecyclesConnectionsExactlyOnce() throws Exception {
    int port = Program.freePort();
    Path conf = Files.writeString(folder.resolve("nginx.conf"), NGINX.formatted(port));
    try (var nginx =
        new Program(
            List.of("nginx", "-e", "stderr", "-p", folder.toString(), "-c", conf.toString()),
            Map.of())) {
      nginx.awaitThat(
          () -> {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            return true;
          });

      // All at once, so that many are under way when each GOAWAY comes.
      Invocation run =
          Invocation.of(
              new LoadCommand(),
              "h2c://127.0.0.1:" + port,
              "--rate=100000",
              "--duration=1ms",
              "--sla=1m",
              "-c=1");
      nginx.terminate();

      assertThat(run.out()).contains("100 of 100");
      assertThat(Files.readAllLines(folder.resolve("access.log")))
          .filteredOn(line -> line.contains("POST"))
          .hasSize(100);
    }
  }

  @Test
  void runningOutOfDescriptorsIsTheGeneratorsFault() throws Exception {
    Path json = folder.resolve("run.json");
    // The jar, because a class in a folder cannot be loaded without a descriptor.
    String jar = "target/checkgate.jar";
    try (var endpoint = new Endpoint()) {
      endpoint.reply = (check, response) -> Mono.never();
      String output =
          Program.run(
              "sh",
              "-c",
              "ulimit -n 64; \"$@\"; echo exit $?",
              "sh",
              Path.of(System.getProperty("java.home"), "bin", "java").toString(),
              "-XX:TieredStopAtLevel=1",
              "-jar",
              jar,
              "load",
              endpoint.url("http"),
              "-X=GET",
              "--warm-up=0s",
              "--rate=128",
              "--duration=1s",
              "--give-up=5s",
              "--min-on-time=99",
              "--json=" + json);

      assertThat(output)
          .contains("ran out of file descriptors", "exit 3")
          .doesNotContain("unreachable");
    }
    JsonNode run = JsonMapper.shared().readTree(json);
    assertThat(run.at("/generator/bottleneck").asBoolean()).isTrue();
    assertThat(run.at("/generator/no_socket").asInt())
        .isPositive()
        .isEqualTo(run.at("/outcomes/no-socket/count").asInt());
  }
}
