package dev.checkgate.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.checkgate.settings.StartupException;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a real gateway writes to its decision log. */
class DecisionFormatTest {
  private static final String TRACE = "0123456789abcdef0123456789abcdef";

  @AutoClose private final StubValidator validator = new StubValidator();
  @TempDir private Path folder;

  @Test
  void aLineHasTheDocumentedMembersAndNothingElseOfTheCheck() throws Exception {
    Instant before = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    String id = "\"},\\n{\t" + "i".repeat(10_000);
    try (var gateway = gateway("validator.urls=" + validator.url("http") + "?key=secret")) {
      gateway.post(
          "secret",
          "X-Request-Id",
          id,
          "Authorization",
          "secret",
          "traceparent",
          "00-" + TRACE + "-0123456789abcdef-01");
    }
    assertThat(lines()).hasSize(1);
    JsonNode line = lines().get(0);
    assertThat(line.toString()).doesNotContain("secret").hasSizeLessThan(600);
    assertThat(line.get("v").asInt()).isEqualTo(1);
    assertThat(Instant.parse(line.get("time").asString())).isBetween(before, Instant.now());
    assertThat(line.get("gateway").asString()).isEqualTo("gate-1");
    assertThat(line.get("request_id").asString())
        .isEqualTo(id.substring(0, Decision.MAX_ID_LENGTH));
    assertThat(line.get("request_id_cut").asBoolean()).isTrue();
    assertThat(line.get("trace_id").asString()).isEqualTo(TRACE);
    assertThat(line.get("validator").asString()).isEqualTo(validator.url("http"));
    assertThat(line.get("validator_ms").asDouble()).isBetween(0.0, line.get("total_ms").asDouble());

    String format =
        Files.readString(Path.of("docs/observability.md")).split("### Format|### Rotation", -1)[1];
    assertThat(
            format.lines().filter(row -> row.startsWith("| `")).map(row -> row.split("`", -1)[1]))
        .filteredOn(
            member -> !List.of("path", "caller", "cause", "grpc_status", "cache").contains(member))
        .containsExactlyElementsOf(line.propertyNames());
  }

  @Test
  void everyEndingIsLoggedAndTheWarmUpIsNot() throws Exception {
    try (var gateway = gateway("warm-up=100ms")) {
      endInEveryWay(gateway);
    }
    assertThat(lines())
        .map(
            line ->
                String.join(
                    " ",
                    line.get("request_id").asString(),
                    line.get("outcome").asString(),
                    line.get("reason").asString(),
                    line.path("cause").asString("-"),
                    line.path("status").asString("-"),
                    line.has("validator") ? "called" : "-"))
        .containsExactly(
            "a answered validator-error - 500 called",
            "b refused timeout short-deadline 504 -",
            "c refused validator-broken broken-answer 502 called",
            "d degraded overloaded ceiling 202 -",
            "e abandoned none - - called");
  }

  @Test
  void itCanKeepOnlyWhatTheFallbackAnswered() throws Exception {
    try (var gateway = gateway("decision-log.outcomes=degraded")) {
      endInEveryWay(gateway);
    }
    assertThat(lines()).map(line -> line.get("request_id").asString()).containsExactly("d");
  }

  @Test
  void anEmptyPathTurnsItOff() {
    try (var gateway = gateway("decision-log.path=")) {
      assertThat(gateway.metrics()).doesNotContain("decision_log");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "missing/log", "nul\0"})
  void aBadPathStopsStartUp(String name) {
    assertThatThrownBy(() -> gateway("decision-log.path=" + folder + "/" + name))
        .isInstanceOf(StartupException.class)
        .hasMessageStartingWith("checkgate.decision-log.path: ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "degraded,approved"})
  void badOutcomesStopStartUp(String outcomes) {
    assertThatThrownBy(() -> gateway("decision-log.outcomes=" + outcomes))
        .isInstanceOf(StartupException.class)
        .hasMessageStartingWith("checkgate.decision-log.outcomes ");
  }

  @ParameterizedTest
  @CsvSource({
    "00-%s-0123456789abcdef-00, true",
    "01-%s-0123456789abcdef-01-more, true",
    "00-%s-0123456789abcdef-01-more, false",
    "ff-%s-0123456789abcdef-01, false",
    "00-%s-0000000000000000-01, false",
    "00-00000000000000000000000000000000-0123456789abcdef-01, false",
    "00-%S-0123456789abcdef-01, false",
    "%s, false"
  })
  void onlyAValidTraceparentGivesATraceId(String header, boolean valid) {
    assertThat(Decision.traceIdIn(header.formatted(TRACE))).isEqualTo(valid ? TRACE : null);
  }

  private void endInEveryWay(TestGateway gateway) throws Exception {
    validator.behave(check -> check.answer(500, ""));
    gateway.post("{}", "X-Request-Id", "a");
    gateway.post("{}", "X-Request-Id", "b", "X-Timeout-Ms", "1");
    validator.behave(StubValidator.Received::hangUp);
    gateway.post("{}", "X-Request-Id", "c");
    validator.hold();
    try (var caller = Wire.to(gateway.port())) {
      caller.send("POST /check HTTP/1.1\nHost: g\nX-Request-Id: e\n\n");
      validator.next();
      gateway.post("{}", "X-Request-Id", "d");
    }
    await().until(() -> gateway.metric("checkgate_checks_total", "abandoned") == 1);
  }

  private TestGateway gateway(String setting) {
    return new TestGateway(
        "validator.urls=" + validator.url("http"),
        "decision-log.path=" + folder.resolve("log"),
        "fallback.body={}",
        "fallback.status=202",
        "bulkhead.adaptive=false",
        "bulkhead.max-concurrent=1",
        setting);
  }

  private List<JsonNode> lines() throws IOException {
    return Files.readAllLines(folder.resolve("log")).stream()
        .map(JsonMapper.shared()::readTree)
        .toList();
  }
}
