package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class MixTest {
  @TempDir Path folder;
  @AutoClose private final Endpoint endpoint = new Endpoint();

  @BeforeEach
  void answerWithTheStatusThatACheckNames() {
    endpoint.reply =
        (check, response) ->
            Endpoint.send(
                response.status(check.headers().getInt("x-status", 200)),
                "{\"reason\":\"<i>shed\"}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void partsTakeTurnsAndTheirHeadersReplaceTheCommonOnes(String scheme) {
    load(
        scheme,
        "--header=A: common",
        "--header=B: kept",
        "--mix=0.5:a=own|C=added",
        "--mix=1.5",
        "--warm-up=50ms");

    String own = "[own][kept][added]";
    String common = "[common][kept][]";
    assertThat(endpoint.seen)
        .map(Endpoint.Seen::headers)
        .extracting(check -> "" + check.getAll("a") + check.getAll("b") + check.getAll("c"))
        .containsExactlyElementsOf(
            Collections.nCopies(5, List.of(common, own, common, common)).stream()
                .flatMap(List::stream)
                .toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void aPartMayNameItsOwnHost(String scheme) {
    load(scheme, "--mix=1:Host=blue.test", "--mix=1:Host=red.test");

    assertThat(endpoint.seen)
        .map(Endpoint.Seen::headers)
        .extracting(check -> check.get("host"))
        .containsOnly("blue.test", "red.test");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void everyReportHasARowForEachPart(String scheme) throws IOException {
    Invocation run = load(scheme, "--mix=1", "--mix=3:X-Status=503");

    assertThat(run.out())
        .contains("5 of 20")
        .containsPattern("#1 \\(no headers\\) +5 +100.00% +[\\d,.]+ +[\\d,.]+ +-")
        .containsPattern("#2 X-Status=503 +15 +0.00% +- +- +503 <i>shed: 15");
    assertThat(json().at("/mix/0/on_time_percent").asDouble()).isEqualTo(100);
    assertThat(json().at("/mix/0/success")).isEqualTo(json().get("success"));
    assertThat(json().at("/mix/1/weight").asInt()).isEqualTo(3);
    assertThat(json().at("/mix/1/sent").asInt()).isEqualTo(15);
    assertThat(json().at("/mix/1/outcomes").propertyNames()).containsExactly("503 <i>shed");
    assertThat(html())
        .containsPattern("<th>#2 X-Status=503</th><td[^>]*>15</td><td[^>]*>0.00%</td>");
  }

  @Test
  void theGateJudgesAllChecksTogether() {
    assertThat(load("h2c", "--mix=3", "--mix=1:X-Status=503", "--min-on-time=75").exitCode())
        .isZero();
    assertThat(load("h2c", "--mix=3", "--mix=1:X-Status=503", "--min-on-time=76").out())
        .contains("FAILED: 75.000%");
  }

  @Test
  void aCredentialIsSentButNeverReported() throws IOException {
    Invocation run = load("h2c", "--mix=1:Authorization=Bearer hush");

    assertThat(endpoint.seen)
        .map(Endpoint.Seen::headers)
        .extracting(check -> check.get("authorization"))
        .containsOnly("Bearer hush");
    assertThat(List.of(run.out() + run.err(), json().toString(), html()))
        .allSatisfy(
            report -> assertThat(report).contains("#1 Authorization").doesNotContain("hush"));
  }

  @Test
  void textStaysText() throws IOException {
    Invocation run = load("http", "--mix=1:A=<script>%s|X-Status=503");

    assertThat(run.out()).contains("A=<script>%s");
    assertThat(html()).contains("A=&lt;script&gt;%s").doesNotContain("<script>", "<i>");
  }

  @Test
  void aPartThatGotNoCheckHasNoShare() {
    Invocation run = load("http", "--mix=1000", "--mix=1:A=b");

    assertThat(run.out()).containsPattern("#2 A=b +0 +- +- +- +-");
    assertThat(json().at("/mix/1/on_time_percent").isNull()).isTrue();
  }

  @Test
  void withoutAMixNoReportMentionsOne() throws IOException {
    assertThat(load("http").out()).contains("20 of 20").doesNotContain("Offered");
    assertThat(json().has("mix")).isFalse();
    assertThat(html()).doesNotContain("Offered");
  }

  /** Twenty checks on one connection, which keeps them in order. */
  private Invocation load(String scheme, String... options) {
    return Invocation.of(
        new LoadCommand(),
        Stream.concat(
                Stream.of(
                    endpoint.url(scheme),
                    "--rate=100",
                    "--duration=200ms",
                    "--sla=1m",
                    "-c=1",
                    "--json=" + folder.resolve("run.json"),
                    "--html=" + folder.resolve("run.html")),
                Stream.of(options))
            .toArray());
  }

  private JsonNode json() {
    return JsonMapper.shared().readTree(folder.resolve("run.json"));
  }

  private String html() throws IOException {
    return Files.readString(folder.resolve("run.html"));
  }
}
