package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.Endpoint.OK;
import static dev.checkgate.tools.load.Endpoint.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.TestGateway;
import dev.checkgate.tools.load.Endpoint.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LoadCommandTest {
  @TempDir Path folder;
  @AutoClose private final Endpoint endpoint = new Endpoint();

  @ParameterizedTest
  @CsvSource({"http,HTTP/1.1", "h2c,HTTP/2.0"})
  void sendsExactlyTheChecksAskedForEachWithItsOwnId(String scheme, String protocol) {
    Invocation run = load(scheme, OK, "--warm-up=100ms", "--min-on-time=100");

    assertThat(run.exitCode()).isZero();
    assertThat(json().get("verdict").asString()).isEqualTo("PASSED");
    assertThat(json().get("arrivals").asString()).isEqualTo("even");
    assertThat(json().get("sent").asInt()).isEqualTo(20);
    assertThat(json().get("on_time").asInt()).isEqualTo(20);
    assertThat(json().get("p50_ms").asDouble())
        .isPositive()
        .isLessThanOrEqualTo(json().get("p99_ms").asDouble());
    assertThat(endpoint.seen)
        .hasSize(20)
        .allSatisfy(
            check -> {
              assertThat(check.protocol()).isEqualTo(protocol);
              assertThat(check.body().length()).isBetween(8192, 8400);
            });
    assertThat(endpoint.seen)
        .extracting(
            check -> JsonMapper.shared().readTree(check.body()).get("request_id").asString())
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void usesTheBodyHeadersAndConnectionCountGiven(String scheme) throws IOException {
    String body = "x".repeat(100_000);
    Path file = Files.writeString(folder.resolve("body"), body);

    Invocation run = load(scheme, OK, "--body=" + file, "-H", "X-Tenant: blue", "-c", "1");

    assertThat(endpoint.seen)
        .hasSize(20)
        .allMatch(
            check ->
                check.body().equals(body)
                    && check.headers().get("x-tenant").equals("blue")
                    && check.uri().equals("/check?key=secret"));
    assertThat(endpoint.seen.stream().map(Endpoint.Seen::peer).distinct()).hasSize(1);
    assertThat(run.out() + json()).doesNotContain("secret", "blue");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void keepsSendingWhileNothingIsAnswered(String scheme) {
    Sinks.Empty<Void> allArrived = Sinks.empty();
    load(
        scheme,
        (check, response) -> {
          if (check.number() == 19) {
            allArrived.tryEmitEmpty();
          }
          return allArrived.asMono().then(send(response, "{}"));
        });

    assertThat(json().get("on_time").asInt()).isEqualTo(20);
    // The first check was due 190 ms before the last.
    assertThat(json().get("max_ms").asDouble()).isGreaterThan(189);
  }

  @Test
  void timeSpentWaitingForAConnectionCountsAsLatency() {
    load(
        "http",
        (check, response) -> Mono.delay(Duration.ofMillis(30)).then(send(response, "{}")),
        "-c",
        "1");

    assertThat(json().get("max_ms").asDouble()).isGreaterThan(20 * 30 - 191);
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void splitsOutcomesByReasonAndBackendAndKeepsTheirTextAsText(String scheme) throws IOException {
    Path html = folder.resolve("report.html");
    Invocation run =
        load(
            scheme,
            (check, response) ->
                switch (check.number() % 5) {
                  case 0 ->
                      send(
                          response,
                          "{\"result\":{\"backend\":\"inner\"},\"backend\":\"<script>\\u001b\"}");
                  case 1 -> send(response, "not JSON");
                  case 2 -> send(response.status(503), "{\"reason\":\"overloaded\"}");
                  case 3 -> send(response.header("Checkgate-Degraded", "timeout"), "{}");
                  default -> send(response.status(500), "");
                },
            "--html=" + html,
            "--min-on-time=41");

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out()).contains("FAILED: 40.000% on time");
    assertThat(json().get("outcomes").propertyNames())
        .containsExactlyInAnyOrder("200 on time", "503 overloaded", "200 degraded timeout", "500");
    assertThat(json().get("backends").propertyNames()).containsExactly("<script>?");
    assertThat(Files.readString(html))
        .contains("&lt;script&gt;", "<svg", "40.00%", "Missed: 40.000% on time")
        .doesNotContain("<script", "NaN", "src=", "href=");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void checksThatAreNeverAnsweredCountAtTheTimeOfGivingUp(String scheme) throws IOException {
    Path html = folder.resolve("report.html");
    Invocation run =
        load(
            scheme,
            (check, response) -> Mono.never(),
            "--sla=200ms",
            "--give-up=200ms",
            "--max-p99=199ms",
            "--html=" + html);

    assertThat(run.exitCode()).isIn(1, 3);
    assertThat(json().get("outcomes").propertyNames())
        .isNotEmpty()
        .isSubsetOf("no-answer", "not-sent");
    assertThat(json().get("p50_ms").asDouble()).isGreaterThanOrEqualTo(200);
    assertThat(Files.readString(html)).doesNotContain("NaN");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void goesOnAfterAConnectionOrStreamBreaks(String scheme) {
    load(
        scheme,
        (check, response) ->
            check.number() == 0
                ? response
                    .withConnection(connection -> connection.channel().close())
                    .neverComplete()
                : send(response, "{}"),
        "-c",
        "1");

    assertThat(json().at("/outcomes/connection-lost/count").asInt()).isEqualTo(1);
    assertThat(json().get("on_time").asInt()).isEqualTo(19);
  }

  @Test
  void randomArrivalsSendTheSameNumberOfChecks() {
    assertThat(load("h2c", OK, "--arrivals=poisson").out())
        .contains("poisson arrivals", "20 of 20");
    assertThat(json().get("duration_s").asDouble()).isEqualTo(0.2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"http | 2xx,422 | 200 422", "h2c | 2xx,4xx | 200 403 422", "h2c | 429 | 429"})
  void onlyTheExpectedStatusesAreOnTime(String scheme, String expect, String onTime) {
    int[] statuses = {200, 403, 422, 429, 500};

    load(
        scheme,
        (check, response) -> send(response.status(statuses[check.number() % 5]), ""),
        "--expect=" + expect);

    assertThat(json().get("outcomes").propertyNames())
        .filteredOn(label -> label.endsWith(" on time"))
        .map(label -> label.substring(0, 3))
        .containsExactlyInAnyOrder(onTime.split(" "));
    assertThat(json().get("on_time").asInt()).isEqualTo(4 * onTime.split(" ").length);
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void aGatewaysRefusalIsNoAnswerEvenIfItsStatusIsExpected(String scheme) {
    endpoint.reply = (check, response) -> send(response.status(404), "");
    try (var gateway = new TestGateway("validator.urls=" + endpoint.url("http"))) {
      String url = scheme + "://127.0.0.1:" + gateway.port();
      Function<String, String> outputAt =
          path ->
              Invocation.of(
                      new LoadCommand(),
                      url + path,
                      "--rate=1",
                      "--duration=1ms",
                      "--sla=1m",
                      "--expect=404")
                  .out();

      assertThat(outputAt.apply("/check")).contains("1 of 1", "404 on time");
      assertThat(outputAt.apply("/elsewhere")).contains("0 of 1");
    }
  }

  @Test
  void saysSoWhenNothingListens() throws IOException {
    int port;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    Invocation run = Invocation.of(new LoadCommand(), "http://127.0.0.1:" + port, "--rate=1");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("Cannot connect to http://127.0.0.1:" + port, "refused");
  }

  @ParameterizedTest
  @CsvSource({
    "--rate=0,--rate must be",
    "--duration=10,not a duration",
    "--duration=0s,above zero",
    "--give-up=1ms,--give-up must not",
    "--min-on-time=101,--min-on-time must be",
    "--arrivals=bursty,--arrivals",
    "--expect=42,--expect takes",
    "--expect=OK,--expect takes",
    "--key-password=a,needs --key",
    "--connections=0,--connections must be",
    "--method=get,in capitals",
    "--method=GET /,in capitals",
    "--method=,in capitals",
    "--method=CONNECT,cannot be CONNECT",
    "--header=Content-Type: application/grpc+proto,needs --grpc",
    "--mix=1:Content-Type=application/grpc,needs --grpc",
    "--mix=-1:A=b,--mix #1 must start with a weight",
    "--header=nothing,--header takes",
    "--body=no-such-file,no-such-file",
    "--html=no-such-folder/report.html,Cannot write",
    "--cacert=any.pem,need an https URL"
  })
  void namesABadOptionBeforeSendingAnything(String option, String complaint) {
    Invocation run = load("http", OK, option);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(complaint).doesNotContain("\tat ");
    assertThat(endpoint.seen).isEmpty();
  }

  /** Twenty checks, with an SLA that no machine can miss. */
  private Invocation load(String scheme, Reply reply, String... options) {
    endpoint.reply = reply;
    List<String> arguments =
        new ArrayList<>(
            List.of(
                endpoint.url(scheme) + "?key=secret",
                "--rate=100",
                "--duration=200ms",
                "--sla=1m",
                "--json=" + folder.resolve("run.json")));
    arguments.addAll(List.of(options));
    return Invocation.of(new LoadCommand(), arguments.toArray());
  }

  private JsonNode json() {
    return JsonMapper.shared().readTree(folder.resolve("run.json"));
  }
}
