package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LoadCommandTest {
  private interface Reply {
    Mono<Void> to(int number, HttpServerResponse response);
  }

  private record Seen(String uri, String tenant, String protocol, String body) {}

  private static final Reply OK = (number, response) -> send(response, "{}");

  @TempDir Path folder;
  private final Queue<Seen> seen = new ConcurrentLinkedQueue<>();
  private final Set<Object> peers = ConcurrentHashMap.newKeySet();
  private DisposableServer server;

  @AfterEach
  void stop() {
    if (server != null) {
      server.disposeNow();
    }
  }

  @ParameterizedTest
  @CsvSource({"http,HTTP/1.1", "h2c,HTTP/2.0"})
  void sendsExactlyTheChecksAskedForEachWithItsOwnId(String scheme, String protocol) {
    Invocation run = load(scheme, OK, "--warm-up=100ms", "--min-on-time=100");

    assertThat(run.exitCode()).isZero();
    assertThat(json().get("sent").asInt()).isEqualTo(20);
    assertThat(json().get("on_time").asInt()).isEqualTo(20);
    assertThat(json().get("p50_ms").asDouble())
        .isPositive()
        .isLessThanOrEqualTo(json().get("p99_ms").asDouble());
    assertThat(seen)
        .hasSize(20)
        .allSatisfy(
            check -> {
              assertThat(check.protocol()).isEqualTo(protocol);
              assertThat(check.body().length()).isBetween(8192, 8400);
            });
    assertThat(seen)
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

    assertThat(seen)
        .hasSize(20)
        .allMatch(
            check ->
                check.body().equals(body)
                    && check.tenant().equals("blue")
                    && check.uri().equals("/check?key=secret"));
    assertThat(peers).hasSize(1);
    assertThat(run.out() + json()).doesNotContain("secret", "blue");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void keepsSendingWhileNothingIsAnswered(String scheme) {
    Sinks.Empty<Void> allArrived = Sinks.empty();
    load(
        scheme,
        (number, response) -> {
          if (number == 19) {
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
        (number, response) -> Mono.delay(Duration.ofMillis(30)).then(send(response, "{}")),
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
            (number, response) ->
                switch (number % 5) {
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
        .contains("&lt;script&gt;", "<svg", "40.00%")
        .doesNotContain("<script", "NaN", "src=", "href=");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void checksThatAreNeverAnsweredCountAtTheTimeOfGivingUp(String scheme) throws IOException {
    Path html = folder.resolve("report.html");
    Invocation run =
        load(
            scheme,
            (number, response) -> Mono.never(),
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
        (number, response) ->
            number == 0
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
    assertThat(seen).isEmpty();
  }

  /** Twenty checks, with an SLA that no machine can miss. */
  private Invocation load(String scheme, Reply reply, String... options) {
    var count = new AtomicInteger();
    server =
        HttpServer.create()
            .host("127.0.0.1")
            .protocol(HttpProtocol.HTTP11, HttpProtocol.H2C)
            .handle(
                (request, response) ->
                    request
                        .receive()
                        .aggregate()
                        .asString()
                        .flatMap(
                            body -> {
                              peers.add(request.remoteAddress());
                              seen.add(
                                  new Seen(
                                      request.uri(),
                                      request.requestHeaders().get("x-tenant", ""),
                                      request.protocol(),
                                      body));
                              return reply.to(count.getAndIncrement(), response);
                            }))
            .bindNow();
    List<String> arguments =
        new ArrayList<>(
            List.of(
                scheme + "://127.0.0.1:" + server.port() + "/check?key=secret",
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

  private static Mono<Void> send(HttpServerResponse response, String body) {
    return response.sendString(Mono.just(body)).then();
  }
}
