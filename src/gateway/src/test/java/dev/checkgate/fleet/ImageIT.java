package dev.checkgate.fleet;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.checkgate.support.Program;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Builds docker/Dockerfile with Buildah, on stand-ins for its base images, and runs the result. */
class ImageIT {
  private static final int CANNOT_RUN = 77;

  @TempDir private Path storage;

  private List<String> onStorage(String program, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                program,
                "--root=" + storage.resolve("root"),
                "--runroot=" + storage.resolve("run"),
                "--storage-driver=vfs"));
    command.addAll(List.of(arguments));
    return command;
  }

  /** It needs no container runtime, and no limits above this process's own. */
  private List<String> chrooted(String verb, String... arguments) {
    List<String> command = onStorage("buildah", verb, "--isolation=chroot");
    if (verb.equals("bud")) {
      command.addAll(limits());
    }
    command.addAll(List.of(arguments));
    return command;
  }

  private static List<String> limits() {
    return List.of("--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096");
  }

  private static String run(List<String> command) throws Exception {
    try (var program = new Program(command, Map.of())) {
      assertThat(program.exitCode()).as(program.output()).isZero();
      return program.output().strip();
    }
  }

  @Test
  @Timeout(value = 15, unit = MINUTES)
  void itAnswersACheckAsAnOrdinaryUserAndPassesItsHealthCheck() throws Exception {
    try (var bases = new Program(onStorage(".ci/base-images"), Map.of())) {
      assumeTrue(bases.exitCode() != CANNOT_RUN, "Buildah cannot run here");
      assertThat(bases.exitCode()).as(bases.output()).isZero();
    }
    run(
        chrooted(
            "bud",
            "--pull-never",
            "--format=docker",
            "--file=docker/Dockerfile",
            "--tag=checkgate",
            "."));
    JsonNode image =
        JsonMapper.shared()
            .readTree(run(onStorage("buildah", "inspect", "--type=image", "checkgate")))
            .at("/Docker/config");
    List<String> from = onStorage("buildah", "from", "--pull-never", "--name=gateway");
    from.addAll(limits());
    from.add("checkgate");
    run(from);

    int port = Program.freePort();
    String listen = "--env=LISTEN_ADDR=127.0.0.1:" + port;
    List<String> healthCheck = chrooted("run", listen, "gateway", "--");
    image
        .at("/Healthcheck/Test")
        .valueStream()
        .skip(1)
        .forEach(word -> healthCheck.add(word.asString()));
    assertThat(run(chrooted("run", "gateway", "--", "id", "-u"))).isEqualTo("10001");
    assertThat(passes(healthCheck)).isFalse();

    try (var validator = new StubValidator()) {
      List<String> start =
          chrooted(
              "run",
              listen,
              "--env=MANAGEMENT_SERVER_PORT=-1",
              "--env=CHECKGATE_SLA=1m",
              "--env=CHECKGATE_WARM_UP=1s",
              "--env=CHECKGATE_DECISION_LOG_PATH=/dev/stdout",
              "--env=CHECKGATE_VALIDATOR_URLS=" + validator.url("http"),
              "gateway",
              "--");
      image.get("Entrypoint").forEach(word -> start.add(word.asString()));
      image.get("Cmd").forEach(word -> start.add(word.asString()));
      try (var gateway = new Program(start, Map.of())) {
        gateway.awaitThat(() -> passes(healthCheck));
        var check =
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/check"))
                .POST(BodyPublishers.ofString("yes"))
                .build();
        assertThat(TestGateway.HTTP1.send(check, BodyHandlers.ofString()).body()).isEqualTo("yes");
        gateway.awaitThat(() -> gateway.output().contains("\"outcome\":\"answered\""));
        assertThat(gateway.output()).doesNotContain("[aot]", "WARN");
      }
    }
  }

  /** JUnit would warn of every symbolic link in the images. */
  @AfterEach
  void removeImages() throws Exception {
    run(List.of("rm", "-rf", storage.resolve("root").toString()));
  }

  private static boolean passes(List<String> command) throws Exception {
    try (var program = new Program(command, Map.of())) {
      return program.exitCode() == 0;
    }
  }
}
