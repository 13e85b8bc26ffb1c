package dev.checkgate;

import static dev.checkgate.support.TestGateway.HTTP1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.CheckgateProcess;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class CommandLineTest {
  private static final String READY = "checks at (\\S+),";

  @Test
  void theDemosCurlLineWorks() throws Exception {
    try (var demo = new CheckgateProcess(Map.of("BACKEND_NAME", "gate-7"), "demo")) {
      String[] bodyAndUrl = demo.await("curl .* -d '(.*)").split("' ", 2);
      var answer = TestGateway.json(post(bodyAndUrl[1], bodyAndUrl[0]).join());
      assertThat(answer.get("request_id").asString()).isEqualTo("hello");
      assertThat(answer.get("backend").asString()).isEqualTo("gate-7");
    }
  }

  @Test
  void aWrongSettingStopsStartUpInAFewLines(@TempDir Path folder) throws Exception {
    Path broken =
        Files.writeString(folder.resolve("a.yml"), "checkgate:\n  sla: 1s\n  url: hunter2: x\n");
    assertRefused("checkgate.validator.urls is not set");
    assertRefused("--checkgate.sla is not of the form", "--checkgate.sla", "1s");
    assertRefused("Argument 2 is not", "--checkgate.validator.headers.A=Bearer", "hunter2");
    assertRefused("a.yml", "--spring.config.import=" + broken);
    assertRefused("line 3", "--spring.config.import=" + broken);
    try (var taken = new StubValidator()) {
      assertRefused(
          "LISTEN_ADDR: cannot listen",
          "--checkgate.validator.urls=" + taken.url("http"),
          "--LISTEN_ADDR=127.0.0.1:" + taken.port());
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void sigtermDrainsAndAnswersWhatWasAccepted() throws Exception {
    try (var validator = new StubValidator().hold();
        var gateway =
            new CheckgateProcess(
                Map.of(),
                "--checkgate.validator.urls=" + validator.url("http"),
                "--checkgate.drain=0s")) {
      var answer = post(gateway.await(READY), "accepted");
      var check = validator.next();
      gateway.terminate();
      gateway.await("(Draining)");
      check.echo();
      assertThat(answer.join().body()).isEqualTo("accepted");
      assertThat(gateway.exitCode()).isEqualTo(143);
    }
  }

  @Test
  void checkConfigBindsNoPortAndCallsNobody() throws Exception {
    try (var taken = new StubValidator();
        var check =
            new CheckgateProcess(
                Map.of("LISTEN_ADDR", "127.0.0.1:" + taken.port()),
                "check-config",
                "--checkgate.validator.urls=" + taken.url("http"))) {
      assertThat(check.restOfOutput())
          .containsPattern("checkgate.sla=61s +# variable CHECKGATE_SLA");
      assertThat(check.exitCode()).isZero();
      assertThat(taken.connections()).isZero();
    }
    assertRefused("checkgate.slaa is not a setting", "check-config", "--checkgate.slaa=1s");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @DisabledOnOs(OS.WINDOWS)
  void aMountedKeyIsReadAgainOnSighupOrOnUpdate(boolean onUpdate, @TempDir Path folder)
      throws Exception {
    Path secret = Files.writeString(folder.resolve("api-key"), "one\n");
    try (var validator =
            new StubValidator().behave(check -> check.answer(200, check.headers.get("key")));
        var gateway =
            new CheckgateProcess(
                Map.of(),
                "--checkgate.validator.urls=" + validator.url("http"),
                "--checkgate.validator.headers.Key=${api-key}",
                "--checkgate.reload-on-update=" + onUpdate,
                "--spring.config.import=configtree:" + folder + "/")) {
      String url = gateway.await(READY);
      assertThat(post(url, "{}").join().body()).isEqualTo("one");
      Files.writeString(secret, "two\n");
      if (!onUpdate) {
        gateway.hangUp();
      }
      assertThat(gateway.await("Changed: (.*)")).isEqualTo("checkgate.validator.headers.key");
      assertThat(post(url, "{}").join().body()).isEqualTo("two");
    }
  }

  @Test
  void aBlockedStandardOutputStallsNoCheck() throws Exception {
    try (var validator = new StubValidator();
        var gateway =
            new CheckgateProcess(
                Map.of(),
                "--checkgate.validator.urls=" + validator.url("http"),
                "--logging.level.reactor.netty=DEBUG")) {
      String url = gateway.await(READY);
      // Nobody reads on, and each check logs kilobytes: far more than the pipe and queue hold.
      for (int i = 0; i < 300; i++) {
        assertThat(post(url, "{}").join().statusCode()).isEqualTo(200);
      }
    }
  }

  @Test
  void springsLoggingKeysWork(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("gateway.log");
    try (var gateway =
        new CheckgateProcess(
            Map.of(),
            "--checkgate.validator.urls=http://127.0.0.1:1/",
            "--logging.structured.format.console=ecs",
            "--logging.file.name=" + file)) {
      assertThat(JsonMapper.shared().readTree(gateway.await("(.*Ready.*)")).has("@timestamp"))
          .isTrue();
      await().until(() -> Files.readString(file).contains("Ready"));
    }
  }

  private static void assertRefused(String because, String... arguments) throws Exception {
    try (var gateway = new CheckgateProcess(Map.of(), arguments)) {
      assertThat(gateway.restOfOutput()).contains(because).doesNotContain("\tat ", "hunter2");
      assertThat(gateway.exitCode()).isEqualTo(2);
    }
  }

  private static CompletableFuture<HttpResponse<String>> post(String url, String body) {
    var request = HttpRequest.newBuilder(URI.create(url)).POST(BodyPublishers.ofString(body));
    return HTTP1.sendAsync(request.build(), BodyHandlers.ofString());
  }
}
