package dev.checkgate.lifecycle;

import static dev.checkgate.support.TestGateway.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.group.Group;
import dev.checkgate.group.Member;
import dev.checkgate.support.LogLines;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.ThrowingCheck;
import dev.checkgate.wiring.Routes;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a reload changes and what it keeps, on real sockets. */
class ReloadTest {
  @AutoClose private final StubValidator first = new StubValidator();
  @AutoClose private final StubValidator second = new StubValidator();
  @AutoClose private final LogLines log = new LogLines();

  private static String urls(String scheme, StubValidator... validators) {
    return Stream.of(validators)
        .map(each -> each.url(scheme))
        .collect(Collectors.joining(",", "validator.urls=", ""));
  }

  private static Group group(TestGateway gateway) {
    return gateway.bean(Routes.class).list().get(0).group();
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void aRemovedValidatorFinishesItsCallsAndNeitherGetsTheOthersKey(String scheme) throws Exception {
    try (var gateway = new TestGateway(urls(scheme, first.hold()), "validator.headers.Key=one")) {
      var underWay = gateway.postAsync("old");
      var held = first.next();
      assertThat(gateway.reload(urls(scheme, second.hold()), "validator.headers.Key=two")).isTrue();

      var after = gateway.postAsync("new");
      var arrived = second.next();
      arrived.echo();
      held.echo();
      assertThat(List.of(underWay.join().body(), after.join().body()))
          .containsExactly("old", "new");
      assertThat(List.of(held.headers.get("key"), arrived.headers.get("key")))
          .containsExactly("one", "two");
      assertThat(gateway.metrics()).contains(second.url(scheme)).doesNotContain(first.url(scheme));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void aValidatorThatStaysKeepsItsConnectionAndGetsTheNewSettings(String scheme) throws Exception {
    try (var gateway = new TestGateway(urls(scheme, first.hold()))) {
      var before = gateway.postAsync("{}");
      first.next().echo();
      before.join();
      Group group = group(gateway);
      List<Member> members = group.members();

      gateway.reload(
          urls(scheme, first),
          "validator.timeout=40s",
          "validator.headers.Key=k",
          "max-body=1KB",
          "bulkhead.max-concurrent=5000");
      var after = gateway.postAsync("{}");
      var call = first.next();
      call.answer(200, new byte[2048]);

      assertThat(call.headers.get("key")).isEqualTo("k");
      assertThat(call.headers.getInt("x-timeout-ms")).isLessThanOrEqualTo(40_000);
      assertThat(after.join().body()).contains("too large");
      assertThat(first.connections()).isOne();
      assertThat(group(gateway)).isSameAs(group);
      assertThat(group.members()).isEqualTo(members);
      assertThat(gateway.metric("checkgate_limit")).isEqualTo(5000);
      assertThat(gateway.metric("checkgate_checks_total")).isEqualTo(2);
    }
  }

  @Test
  void onlyAProtocolThatIsNewIsWarmedUpAndNoValidatorSeesThat() {
    try (var gateway = new TestGateway(urls("http", first))) {
      for (String scheme : List.of("http", "h2c", "http", "h2c")) {
        assertThat(gateway.reload(urls(scheme, second), "warm-up=200ms")).isTrue();
      }
      assertThat(log.lines).filteredOn(line -> line.contains("Warmed up")).hasSize(1);
      assertThat(first.connections() + second.connections()).isZero();
    }
  }

  @Test
  void anOpenBreakerStaysOpenBesideANewValidator() {
    first.behave(check -> check.answer(500, ""));
    try (var gateway = new TestGateway(urls("http", first))) {
      Member failing = group(gateway).members().get(0);
      await().until(() -> gateway.post("{}").statusCode() == 503 && !failing.isUp());

      gateway.reload(urls("http", first, second));
      assertThat(gateway.metric("checkgate_validator_up", first.url("http"))).isZero();
      assertThat(gateway.metric("checkgate_validator_up", second.url("http"))).isOne();
    }
  }

  @Test
  void routesComeAndGoWithTheirMetrics() throws Exception {
    try (var gateway = new TestGateway(urls("http", first.hold()))) {
      var underWay = gateway.postAsync("old");
      var held = first.next();
      gateway.reload(
          "routes.b.path=/b", "routes.b.methods=GET", "routes.b." + urls("http", second));
      held.echo();

      assertThat(underWay.join().body()).isEqualTo("old");
      assertThat(log.lines)
          .anyMatch(line -> line.contains("routes.b.path") && !line.contains("routes.b.response"));
      assertThat(gateway.get("/b").statusCode()).isEqualTo(200);
      assertThat(gateway.metric("checkgate_checks_total")).isOne();
      assertProblem(gateway.post("{}"), 404, "not-found");
      assertThat(gateway.metrics()).doesNotContain("route=\"default\"");
    }
  }

  @Test
  void aNewSlaMovesTheBucketsAndPrioritiesBeginToCount() {
    try (var gateway = new TestGateway(urls("http", first))) {
      gateway.post("{}");
      gateway.reload(urls("http", first), "sla=100s", "priority.header=P");
      gateway.post("{}", "P", "critical");

      assertThat(gateway.metric("checkgate_sla_seconds")).isEqualTo(100);
      assertThat(gateway.metric("checkgate_latency_seconds_bucket", "le=\"100.0\"")).isOne();
      assertThat(gateway.metric("checkgate_on_time_total")).isEqualTo(2);
      assertThat(gateway.metric("checkgate_priority_checks_total", "critical")).isOne();
    }
  }

  @Test
  void aReloadDoesNotRefillTheRateLimit() {
    String[] limit = {
      urls("http", first), "rate-limit.per-second=1", "rate-limit.burst=3", "max-body=1KB"
    };
    try (var gateway = new TestGateway(limit)) {
      int reloads = 0;
      // A refill at each reload would admit them all.
      do {
        limit[3] = "max-body=" + (++reloads + 1) + "KB";
        assertThat(gateway.reload(limit)).isTrue();
      } while (gateway.post("{}").statusCode() == 200 && reloads < 100);
      assertThat(reloads).isLessThan(100);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          slaa=1s                                     | checkgate.slaa is not a setting
          sla=soon                                    | must be a time
          blocking.jars=missing.jar                   | missing.jar does not exist
          validator.headers.Key=${NOT_SET}s3cret      | headers.key refers to a variable
          decision-log.path=decisions                 | decision-log.path needs a restart
          reload-on-update=true                       | reload-on-update needs a restart
          --management.server.port=-1                 | management.server.port needs a restart
          --server.netty.idle-timeout=1s              | idle-timeout needs a restart
          --LISTEN_ADDR=127.0.0.1:1                   | server.port needs a restart
          --BACKEND_NAME=other                         | BACKEND_NAME needs a restart
          --spring.ssl.bundle.jks.a.key.password=s3cret | a.key.password needs a restart
          """)
  void aRefusedReloadLeavesTheOldSettingsWholeAndSaysWhy(String setting, String cause) {
    try (var gateway = new TestGateway(urls("http", first))) {
      assertThat(gateway.reload(urls("http", first, second), "bulkhead.max-concurrent=7", setting))
          .isFalse();

      assertThat(log.lines)
          .anyMatch(line -> line.contains(cause))
          .noneMatch(line -> line.contains("s3cret"));
      assertThat(gateway.post("{}").statusCode()).isEqualTo(200);
      assertThat(group(gateway).members()).hasSize(1);
      assertThat(gateway.metric("checkgate_limit")).isEqualTo(2000);
      assertThat(gateway.metric("checkgate_reload_refused")).isOne();

      assertThat(gateway.reload(urls("http", first))).isTrue();
      assertThat(gateway.metric("checkgate_reload_refused")).isZero();
      assertThat(gateway.metric("checkgate_reloads_total", "refused")).isOne();
    }
  }

  @Test
  void aHostThatDoesNotResolveCannotReplaceAWorkingValidator() {
    try (var gateway = new TestGateway(urls("http", first))) {
      // No query can hold so long a label, so no server is asked.
      assertThat(gateway.reload("validator.urls=http://" + "x".repeat(64) + "/")).isFalse();
      assertThat(log.lines).anyMatch(line -> line.contains("has no host that resolves"));
      assertThat(gateway.post("{}").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void aPlugInIsLoadedAnewOnlyWhenItsJarsChange(@TempDir Path folder) throws Exception {
    Path jar = ThrowingCheck.jarIn(folder);
    String jars = "blocking.jars=" + folder;
    try (var gateway = new TestGateway(jars)) {
      gateway.reload(jars, "sla=62s");
      assertThat(log.lines).filteredOn(line -> line.contains("is loaded")).hasSize(1);
      Path renamed = Files.move(jar, folder.resolve("next.jar"));
      gateway.reload(jars, "sla=62s");
      assertThat(log.lines).filteredOn(line -> line.contains("is loaded")).hasSize(2);
      Files.delete(renamed);
      assertThat(gateway.reload(jars, "sla=62s")).isFalse();
    }
  }

  @Test
  void checksOfSettingsBeforeTheLastAreStillWaitedFor() {
    try (var gateway = new TestGateway(urls("http", first), "sla=1h")) {
      gateway.reload(urls("http", first), "sla=61s");
      gateway.reload(urls("http", second), "sla=62s");
      assertThat(gateway.bean(Routes.class).longestExchange())
          .isGreaterThan(Duration.ofMinutes(50));
    }
  }

  @Test
  void noCheckIsLostWhileAllKindsOfSettingsChangeAtRandom() {
    var random = new Random(1);
    try (var gateway = new TestGateway(urls("h2c", first), "bulkhead.max-wait=30s")) {
      for (int i = 0; i < 60; i++) {
        var checks = Stream.generate(() -> gateway.postAsync("{}")).limit(10).toList();
        var validators =
            List.of(urls("h2c", first), urls("h2c", first, second), urls("http", second));
        assertThat(
                gateway.reload(
                    validators.get(random.nextInt(3)),
                    "bulkhead.max-wait=30s",
                    "bulkhead.max-concurrent=" + random.nextInt(10, 3000),
                    "bulkhead.adaptive=" + random.nextBoolean(),
                    "validator.idempotent=" + random.nextBoolean(),
                    "sla=" + random.nextInt(61, 63) + "s"))
            .isTrue();
        assertThat(checks).allMatch(check -> check.join().statusCode() == 200);
      }
    }
  }

  @Test
  void manyReloadsLeaveNothingBehind(@TempDir Path folder) throws Exception {
    String jar = "routes.plugged.blocking.jars=" + ThrowingCheck.jarIn(folder);
    IntFunction<String[]> settings =
        n ->
            new String[] {
              "sla=" + (20 + n % 2) + "ms",
              "validator.timeout=10ms",
              "bulkhead.max-wait=0",
              "upload-timeout=1ms",
              "validator.urls=" + first.url("h2c") + "," + second.url("http") + n,
              "routes.r" + n + ".path=/r",
              "routes.r" + n + ".validator.urls=" + first.url("https"),
              "routes.plugged.path=/plugged",
              "routes.plugged.blocking.threads=" + (1 + n),
              jar
            };
    try (var gateway = new TestGateway(settings.apply(0))) {
      var registry = gateway.bean(MeterRegistry.class);
      int meters = registry.getMeters().size();
      int threads = Thread.getAllStackTraces().size();
      List<WeakReference<Object>> replaced = new ArrayList<>();
      for (int n = 1; n <= (Boolean.getBoolean("sweep") ? 1000 : 100); n++) {
        Routes routes = gateway.bean(Routes.class);
        replaced.add(new WeakReference<>(routes.settings()));
        replaced.add(new WeakReference<>(routes.list().get(2).group()));
        replaced.add(new WeakReference<>(group(gateway).members().get(1).transport()));
        assertThat(gateway.reload(settings.apply(n))).isTrue();
      }
      // Spring holds the settings of start-up.
      replaced.remove(0);

      assertThat(registry.getMeters()).hasSize(meters);
      await().until(() -> stillReachable(replaced), count -> count == 0);
      await().until(() -> Thread.getAllStackTraces().size(), now -> now < threads + 30);
    }
  }

  private static long stillReachable(List<WeakReference<Object>> objects) {
    System.gc();
    return objects.stream().filter(object -> !object.refersTo(null)).count();
  }
}
