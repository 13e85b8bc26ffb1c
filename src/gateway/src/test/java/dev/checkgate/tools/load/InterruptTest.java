package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.CheckgateProcess;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** SIGTERM, which the JVM handles as it does Ctrl-C. */
class InterruptTest {
  @TempDir Path folder;
  @AutoClose private final Endpoint endpoint = new Endpoint();

  @Test
  void loadReportsTheRunSoFarWithoutWaitingOutACheckThatHangs() throws Exception {
    endpoint.reply =
        (check, response) -> check.number() == 0 ? Mono.never() : Endpoint.send(response, "{}");

    String output =
        interruptAfter(5, "load", "--rate=20", "--duration=1h", "--sla=1h", "--min-on-time=100");

    JsonNode run = JsonMapper.shared().readTree(folder.resolve("run.json"));
    assertThat(output).contains("INTERRUPTED after", "FAILED: ");
    assertThat(run.get("verdict").asString()).isEqualTo("INTERRUPTED");
    assertThat(run.get("outcomes").propertyNames())
        .containsExactlyInAnyOrder("200 on time", "interrupted");
    assertThat(run.get("duration_s").asDouble())
        .isEqualTo(run.get("sent").asInt() / 20.0)
        .isLessThan(3600);
    assertThat(folder.resolve("run.html")).content().contains("Interrupted after", "Missed: ");
  }

  @Test
  void sizeReportsTheStepsSoFar() throws Exception {
    // The first step has 25 checks. The second cannot end before the signal.
    endpoint.reply =
        (check, response) -> check.number() == 25 ? Mono.never() : Endpoint.send(response, "{}");

    String output = interruptAfter(26, "size", "--step=1s", "--timeout=10m");

    assertThat(output).contains("at least 25 checks", "The search was interrupted");
    assertThat(JsonMapper.shared().readTree(folder.resolve("run.json")).get("steps")).hasSize(1);
    assertThat(folder.resolve("run.html")).content().contains("The search was interrupted");
  }

  private String interruptAfter(int checks, String... command) throws Exception {
    var common =
        Stream.of(
            endpoint.url("h2c"),
            "--warm-up=0s",
            "--json=" + folder.resolve("run.json"),
            "--html=" + folder.resolve("run.html"));
    try (var process =
        new CheckgateProcess(
            Map.of(), Stream.concat(Stream.of(command), common).toArray(String[]::new))) {
      await().until(() -> endpoint.seen.size() >= checks);
      process.terminate();
      String output = process.restOfOutput();
      assertThat(process.exitCode()).as(output).isEqualTo(143);
      return output;
    }
  }
}
