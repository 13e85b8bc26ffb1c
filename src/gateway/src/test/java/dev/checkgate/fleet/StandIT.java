package dev.checkgate.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.io.EventLoops;
import dev.checkgate.support.Deployment;
import dev.checkgate.support.Program;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The whole stand, running. */
class StandIT {
  private static final Stand STAND = new Stand();

  @BeforeAll
  static void start(@TempDir Path scratch) throws IOException {
    STAND.startAll(scratch);
  }

  @AfterAll
  static void stop() throws IOException {
    STAND.close();
  }

  @Test
  void oneConnectionIsSpreadOverBothGatewaysAndARollingRestartLosesNoCheck() throws Exception {
    try (var http2 = new Caller(STAND.port("haproxy:8080"), HttpProtocol.H2C, 16);
        var http1 = new Caller(STAND.port("haproxy:8081"), HttpProtocol.HTTP11, 1)) {
      http2.awaitAnswersFromBoth();
      http1.awaitAnswersFromBoth();
      for (String gateway : Stand.GATEWAYS) {
        STAND.restart(gateway);
        http2.awaitAnswersFromBoth();
      }
      http2.assertNothingLost();
      http1.assertNothingLost();
    }
  }

  @Test
  void prometheusFindsEverySeriesThatTheAlertsRead() {
    awaitValue("sum(up)", "2");
    awaitValue("sum(checkgate_quota_shared)", "2");
    String rules = Deployment.text("prometheus/alerts.yml");
    List<String> selectors =
        Pattern.compile("(job_route:)?checkgate_[\\w:]+(\\{[^}]*})?")
            .matcher(rules)
            .results()
            .map(MatchResult::group)
            .toList();
    assertThat(selectors).isNotEmpty();
    selectors.forEach(selector -> awaitValue("count(" + selector + ") > bool 0", "1"));
  }

  @Test
  void theAlertsFireWhenTheyShould(@TempDir Path scratch) throws Exception {
    assertThat(Program.run("promtool", "check", "config", "docker/prometheus/prometheus.yml"))
        .doesNotContain("WARNING");
    String tests = Files.readString(Path.of("src/gateway/src/test/resources/alerts-test.yml"));
    for (int seconds : List.of(60, 15)) {
      Path file = scratch.resolve("alerts-test-" + seconds + "s.yml");
      Files.writeString(file, resampled(tests, seconds));
      assertThat(Program.run("promtool", "test", "rules", file.toString())).contains("SUCCESS");
    }
  }

  /** Rewrites rule tests with a sample a minute for another interval, and to run from anywhere. */
  private static String resampled(String tests, int seconds) {
    int perMinute = 60 / seconds;
    return Pattern.compile("(_|\\d+)(?:\\+(\\d+))?x(\\d+)")
        .matcher(tests)
        .replaceAll(
            run -> {
              int count = Integer.parseInt(run.group(3)) * perMinute;
              if (run.group(1).equals("_")) {
                return "_x" + count;
              }
              // Unlike a gap, a run of values has one sample more than its count.
              double step = run.group(2) == null ? 0 : Double.parseDouble(run.group(2));
              return run.group(1) + "+" + (step / perMinute) + "x" + (count + perMinute - 1);
            })
        .replace("interval: 1m", "interval: " + seconds + "s")
        .replace("../../../docker", Path.of("docker").toAbsolutePath().toString());
  }

  @Test
  void theComposeFileIsValid() throws Exception {
    assertThat(
            Program.run(
                "docker-compose", "-f", "docker/compose.yaml", "--profile", "load", "config"))
        .contains("--rate=");
  }

  private static void awaitValue(String query, String expected) {
    String target = "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8);
    await(query)
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(200))
        .ignoreExceptions()
        .until(
            () ->
                JsonMapper.shared()
                    .readTree(STAND.get("prometheus:9090", target).body())
                    .at("/data/result/0/value/1")
                    .asString(),
            expected::equals);
  }

  /** Keeps some checks in flight on one connection, and never sends one twice. */
  private static final class Caller implements AutoCloseable {
    private final EventLoops loops = new EventLoops("caller", 1);
    private final ConnectionProvider pool =
        ConnectionProvider.builder("caller").maxConnections(1).pendingAcquireMaxCount(100).build();
    private final AtomicInteger connections = new AtomicInteger();
    private final Map<String, Integer> answersBy = new ConcurrentHashMap<>();
    private final Queue<String> lost = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Void> finished;
    private volatile boolean sending = true;

    Caller(int port, HttpProtocol protocol, int inFlight) {
      HttpClient client =
          HttpClient.create(pool)
              .runOn(loops.group())
              .host("127.0.0.1")
              .port(port)
              .protocol(protocol)
              .disableRetry(true)
              .doOnChannelInit((observer, channel, remote) -> connections.incrementAndGet());
      finished =
          Flux.range(0, 100_000)
              .takeWhile(id -> sending)
              .flatMap(id -> post(client, "check-" + id), inFlight)
              .then()
              .toFuture();
    }

    private Mono<String> post(HttpClient client, String id) {
      String check = "{\"request_id\":\"" + id + "\",\"note\":\"" + "n".repeat(8000) + "\"}";
      return client
          .post()
          .uri("/check")
          .send((request, out) -> out.sendString(Mono.just(check)))
          .responseSingle((response, body) -> body.asString().defaultIfEmpty(""))
          .publishOn(Schedulers.boundedElastic())
          .doOnNext(
              body -> {
                JsonNode answer = JsonMapper.shared().readTree(body);
                assertThat(answer.at("/result/request_id").asString("")).as(body).isEqualTo(id);
                answersBy.merge(answer.get("backend").asString(), 1, Integer::sum);
              })
          .doOnError(failure -> lost.add(id + ": " + failure))
          .onErrorComplete();
    }

    void awaitAnswersFromBoth() {
      answersBy.clear();
      await()
          .failFast(() -> assertThat(lost).isEmpty())
          .until(() -> Stand.GATEWAYS.stream().allMatch(by -> answersBy.getOrDefault(by, 0) >= 5));
    }

    void assertNothingLost() {
      sending = false;
      await().until(finished::isDone);
      assertThat(lost).isEmpty();
      assertThat(connections).hasValue(1);
    }

    @Override
    public void close() {
      sending = false;
      finished.cancel(true);
      pool.disposeLater().block();
      loops.close();
    }
  }
}
