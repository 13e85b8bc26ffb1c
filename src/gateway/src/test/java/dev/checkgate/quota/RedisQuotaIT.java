package dev.checkgate.quota;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.LogLines;
import dev.checkgate.support.Program;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shared quota against a real Redis. */
class RedisQuotaIT {
  private static final String PASSWORD = "hunter2/@+";

  @AutoClose private final LogLines log = new LogLines();
  private final Queue<String> lines = log.lines;
  private final List<Program> started = new ArrayList<>();

  private int port;
  private String url;

  @BeforeEach
  void prepare() throws IOException {
    port = Program.freePort();
    url = "redis://:hunter2%2F%40+@127.0.0.1:" + port + "/1";
  }

  @AfterEach
  void cleanUp() throws IOException {

    for (Program program : started) {
      program.close();
    }
    assertThat(lines).noneMatch(line -> line.contains("hunter2") || line.startsWith("ERROR"));
  }

  @Test
  void aReloadKeepsTheQuotaOrReplacesItAndItsConnection() throws Exception {
    startRedis();
    Function<String, String[]> with =
        setting ->
            new String[] {
              "validator.urls=http://127.0.0.1:1/",
              "rate-limit.redis-url=" + url,
              "rate-limit.instances=2",
              "upload-timeout=1ms",
              "sla=20ms",
              "validator.timeout=10ms",
              "bulkhead.max-wait=0",
              setting
            };
    try (var gateway = new TestGateway(with.apply("max-body=1KB"));
        var client = RedisBucket.newClient();
        var redis = client.connect(RedisUrl.parse(url))) {
      await().until(() -> gateway.metric("checkgate_quota_shared") == 1);
      gateway.reload(with.apply("max-body=2KB"));
      assertThat(gateway.metric("checkgate_quota_shared")).isOne();
      assertThat(lines).filteredOn(line -> line.contains("shared with the fleet")).hasSize(1);

      for (int rate = 1; rate <= 10; rate++) {
        gateway.reload(with.apply("rate-limit.per-second=" + rate));
        await().until(() -> gateway.metric("checkgate_quota_shared") == 1);
      }
      await().until(() -> redis.sync().clientList().lines().count(), withOurs -> withOurs == 2);
    }
  }

  @Test
  void theFleetsBucketGivesWhatItHoldsAndThenBooksInTurn() throws IOException {
    startRedis();
    try (var client = RedisBucket.newClient()) {
      var first = new RedisBucket(client, RedisUrl.parse(url), "key", 100, 10);
      var second = new RedisBucket(client, RedisUrl.parse(url), "key", 50, 5);
      assertThat(first.take(1, 500).block()).isEqualTo(new FleetBucket.Grant(10, Duration.ZERO));
      FleetBucket.Grant earlier = first.take(10_000, 20_000).block();
      // With another limit, as during a rollout: 100 s of its own, behind 100 s of the first.
      FleetBucket.Grant later = second.take(5000, 20_000).block();
      assertThat(List.of(earlier.permits(), later.permits())).containsExactly(10_000, 5000);
      assertThat(earlier.delay()).isBetween(Duration.ofSeconds(99), Duration.ofSeconds(100));
      assertThat(later.delay()).isBetween(Duration.ofSeconds(150), Duration.ofSeconds(201));
    }
  }

  @Test
  void aBusyInstanceGetsWhatAnIdleOneLeaves() throws IOException {
    startRedis();
    // A share is 10 a second here, so anything near the limit came through Redis.
    try (var quotas = new FleetQuotas()) {
      FleetQuota busy = quotas.join(url, FleetQuotas.KEY, 1000, 100, 0, 100);
      FleetQuota idle = quotas.join(url, FleetQuotas.KEY, 1000, 100, 0, 100);
      await().until(() -> busy.isShared() && idle.isShared());
      long start = System.nanoTime();
      int[] admitted = {0};
      await()
          .until(
              () -> {
                for (int i = 0; i < 200; i++) {
                  admitted[0] += busy.limiter().tryTake(1) ? 1 : 0;
                }
                return admitted[0] >= 2000;
              });
      double seconds = (System.nanoTime() - start) / 1e9;
      assertThat((double) admitted[0]).isLessThan(1000 * (seconds + 0.1) * 1.05);
      assertThat(idle.limiter().tryTake(1)).isTrue();
    }
  }

  @Test
  void aGatewayServesThroughEveryOutageAndRejoins() throws Exception {
    try (var validator = new StubValidator();
        var gateway =
            new TestGateway(
                "validator.urls=" + validator.url("http"),
                "rate-limit.per-second=1000",
                "rate-limit.instances=100",
                "rate-limit.redis-url=" + url)) {
      BooleanSupplier shared = () -> gateway.metric("checkgate_quota_shared") == 1;
      await("absent at start").until(() -> warnings() == 1);
      assertServesItsShare(gateway);

      Program redis = startRedis();
      await("joined").until(shared::getAsBoolean);
      redis.signal("STOP");
      await("frozen").until(() -> warnings() == 2);
      assertServesItsShare(gateway);

      redis.signal("CONT");
      await("thawed").until(shared::getAsBoolean);
      redis.close();
      await("down").until(() -> warnings() == 3);
      assertServesItsShare(gateway);

      startRedis();
      await("restarted").until(shared::getAsBoolean);
      assertThat(warnings()).as("one line for each outage").isEqualTo(3);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--requirepass other, WRONGPASS",
    // This Redis quotes the password in its error.
    "--rename-command AUTH RENAMED, ERR",
    "--maxmemory 1, OOM"
  })
  void aRedisThatRefusesIsReportedByItsCode(String options, String code) throws IOException {
    startRedis(options.split(" "));
    try (var quotas = new FleetQuotas()) {
      FleetQuota quota = quotas.join(url, FleetQuotas.KEY, 1000, 100, 0, 2);
      await().until(() -> warnings() == 1);
      assertThat(lines).anyMatch(line -> line.contains("(it answers " + code + ")"));
      assertThat(quota.isShared()).isFalse();
    }
  }

  @Test
  void theWarmUpTakesNothingFromTheQuota() throws Exception {
    startRedis();
    try (var validator = new StubValidator();
        var gateway =
            new TestGateway(
                "validator.urls=" + validator.url("http"),
                "warm-up=500ms",
                "rate-limit.per-second=1",
                "rate-limit.instances=1",
                "rate-limit.redis-url=" + url)) {
      await().until(() -> gateway.metric("checkgate_quota_shared") == 1);
      assertThat(Double.parseDouble(redisCli("HGET", "checkgate:quota", "credit")))
          .as("a full bucket, in microseconds")
          .isBetween(999_999.0, 1_000_001.0);
      assertThat(lines).filteredOn(line -> line.contains("through Redis")).hasSize(1);
    }
  }

  @Test
  void eachRouteHasItsOwnKeyAndTheDocumentedAclSuffices() throws Exception {
    startRedis();
    String acl =
        Files.readString(Path.of("docs/quota.md"))
            .lines()
            .filter(line -> line.startsWith("ACL SETUSER"))
            .findFirst()
            .orElseThrow();
    assertThat(redisCli(acl.split(" "))).isEqualTo("OK");
    try (var validator = new StubValidator();
        var gateway =
            new TestGateway(
                "validator.urls=" + validator.url("http"),
                "rate-limit.instances=2",
                "rate-limit.redis-url=redis://checkgate:PASSWORD@127.0.0.1:" + port + "/1",
                "routes.policy.path=/allow",
                "routes.policy.validator.urls=" + validator.url("http"))) {
      await().until(() -> gateway.metric("checkgate_quota_shared") == 2);
      assertThat(redisCli("KEYS", "*").lines())
          .containsExactlyInAnyOrder("checkgate:quota", "checkgate:quota:policy");
      assertThat(redisCli("TTL", "checkgate:quota")).matches("\\d+");
    }
  }

  /** Its share is 10 a second. */
  private static void assertServesItsShare(TestGateway gateway) {
    long start = System.nanoTime();
    int[] admitted = {0};
    await()
        .until(
            () -> {
              int status = gateway.post("{}").statusCode();
              assertThat(status).isIn(200, 429);
              admitted[0] += status == 200 ? 1 : 0;
              return admitted[0] == 30;
            });
    double seconds = (System.nanoTime() - start) / 1e9;
    // It may start with a stock: at most 200 ms of the 100 a second that this test can offer.
    assertThat((double) admitted[0]).isLessThanOrEqualTo(22 + 10 * seconds);
    assertThat(gateway.get("/healthz").statusCode()).isEqualTo(200);
    assertThat(gateway.metric("checkgate_quota_shared")).isZero();
  }

  private long warnings() {
    return lines.stream().filter(line -> line.startsWith("WARN Redis is away")).count();
  }

  private Program startRedis(String... options) throws IOException {
    var command = new ArrayList<>(List.of("redis-server", "--bind", "127.0.0.1", "--save", ""));
    command.addAll(List.of("--port", String.valueOf(port), "--requirepass", PASSWORD));
    command.addAll(List.of(options));
    var redis = new Program(command, Map.of());
    started.add(redis);
    return redis.awaitThat(() -> redis.output().contains("Ready to accept connections"));
  }

  private String redisCli(String... words) throws IOException, InterruptedException {
    var command = new ArrayList<>(List.of("redis-cli", "-p", String.valueOf(port), "-n", "1"));
    command.addAll(List.of("--no-auth-warning", "-a", PASSWORD));
    command.addAll(List.of(words));
    return Program.run(command.toArray(String[]::new)).strip();
  }
}
