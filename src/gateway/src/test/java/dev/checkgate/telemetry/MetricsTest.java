package dev.checkgate.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.metrics.Result;
import dev.checkgate.core.metrics.TallyMetrics;
import dev.checkgate.route.Methods;
import dev.checkgate.support.Calls;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.ThrowingCheck;
import dev.checkgate.support.Wire;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.test.scheduler.VirtualTimeScheduler;

class MetricsTest {
  @AutoClose private final StubValidator validator = new StubValidator();
  private final String urls = "validator.urls=" + validator.url("http");

  private final VirtualTimeScheduler clock = VirtualTimeScheduler.create();
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Tally tally = new Tally();
  private final CheckMeters meters = new CheckMeters(registry, "a", Methods.ANY, Calls.SLA, tally);

  MetricsTest() {
    var counters = new TallyMetrics(registry, RouteMeters.tagsOf("a"), tally.counts());
    counters.bindOutcomes(Result::isPossible);
    counters.alsoAs("body.refusals", Cause.MEMORY);
  }

  @Test
  void everyResultHasACounterOfItsOwn() {
    assertThat(Result.ALL)
        .doesNotHaveDuplicates()
        .allMatch(
            result -> Result.of(result.priority(), result.kind(), result.cause()).equals(result));
  }

  @Test
  void eachCheckIsCountedOnceByOutcomeAndReason() throws Exception {
    try (var gateway =
        new TestGateway(
            urls,
            "fallback.body={}",
            "fallback.status=200",
            "bulkhead.adaptive=false",
            "bulkhead.max-concurrent=1")) {
      for (int status : List.of(200, 422, 503, 500)) {
        validator.behave(check -> check.answer(status, ""));
        gateway.post("{}");
      }
      gateway.post("{}", "X-Timeout-Ms", "1");
      gateway.get("/elsewhere");
      gateway.get("/healthz");
      validator.behave(StubValidator.Received::hangUp);
      gateway.post("{}");
      validator.hold();
      try (var caller = Wire.to(gateway.port())) {
        caller.send("POST /check HTTP/1.1\nHost: g\n\n");
        validator.next();
        gateway.post("{}");
      }
      await().until(() -> gateway.metric("checkgate_checks_total", "abandoned") == 1);

      assertThat(
              gateway
                  .metrics()
                  .lines()
                  .filter(
                      line -> line.startsWith("checkgate_checks_total") && !line.endsWith(" 0.0")))
          .containsExactlyInAnyOrder(
              checks("answered", "none", 2),
              checks("answered", "validator-busy", 1),
              checks("answered", "validator-error", 1),
              checks("refused", "timeout", 1),
              checks("refused", "not-found", 1),
              checks("refused", "validator-broken", 1),
              checks("degraded", "overloaded", 1),
              checks("abandoned", "none", 1));
      assertThat(gateway.metric("checkgate_on_time_total")).isEqualTo(2);
      assertThat(gateway.metric("checkgate_caller_timeouts_total")).isEqualTo(1);
      assertThat(gateway.metric("checkgate_latency_seconds_count")).isEqualTo(7);
      assertThat(gateway.metric("checkgate_sla_seconds")).isEqualTo(61);
    }
  }

  @Test
  void onTimeAndOneBucketEndExactlyAtTheSla() {
    Call call = Calls.call(clock);
    call.timeline().beginWait();
    clock.advanceTimeBy(Duration.ofMillis(20));
    call.timeline().endWait();
    clock.advanceTimeBy(Duration.ofMillis(280));
    meters.ended(call, Calls.OK);
    clock.advanceTimeBy(Duration.ofNanos(1));
    meters.ended(call, Calls.OK);

    assertThat(registry.scrape().lines())
        .contains(
            "checkgate_on_time_total{route=\"a\"} 1.0",
            "checkgate_latency_seconds_bucket{route=\"a\",le=\"0.27\"} 0",
            "checkgate_latency_seconds_bucket{route=\"a\",le=\"0.3\"} 1",
            "checkgate_latency_seconds_bucket{route=\"a\",le=\"0.45\"} 2",
            "checkgate_queue_wait_seconds_bucket{route=\"a\",le=\"0.009\"} 0",
            "checkgate_queue_wait_seconds_bucket{route=\"a\",le=\"0.03\"} 2");
  }

  @Test
  void causesThatAreNotTheValidatorsAreCountedApart() {

    for (Cause cause : List.of(Cause.MEMORY, Cause.NO_ANSWER, Cause.LATE_START, Cause.LIMIT)) {
      meters.ended(Calls.call(clock), Outcome.refusal(cause));
    }
    meters.ended(Calls.call(clock), new Outcome.Degraded(Calls.OK.response(), Cause.LIMIT, false));
    assertThat(registry.scrape().lines())
        .contains(
            "checkgate_body_refusals_total{route=\"a\"} 1.0",
            "checkgate_caller_timeouts_total{route=\"a\"} 0.0",
            "checkgate_refusals_total{cause=\"late-start\",party=\"gateway\",route=\"a\"} 1.0",
            "checkgate_refusals_total{cause=\"limit\",party=\"validator\",route=\"a\"} 2.0");
  }

  @Test
  void gaugesFollowChecksThroughTheBulkhead() throws Exception {
    validator.hold();
    try (var gateway =
        new TestGateway(urls, "bulkhead.max-concurrent=1", "bulkhead.max-wait=50s")) {
      var first = gateway.postAsync("1");
      var held = validator.next();
      var second = gateway.postAsync("2");
      await().until(() -> gateway.metric("checkgate_waiting") == 1);
      for (String name : List.of("in_flight", "limit", "limit_ceiling", "validator_in_flight")) {
        assertThat(gateway.metric("checkgate_" + name)).as(name).isEqualTo(1);
      }

      held.echo();
      validator.next().echo();
      first.join();
      second.join();
      assertThat(gateway.metric("checkgate_waiting")).isZero();
      assertThat(gateway.metric("checkgate_queue_wait_seconds_count")).isEqualTo(2);
      assertThat(gateway.metric("checkgate_queue_wait_seconds_sum")).isPositive();
    }
  }

  @Test
  void theManualListsExactlyTheMetricsThatExist(@TempDir Path folder) throws Exception {
    String manual = Files.readString(Path.of("docs/observability.md"));
    try (var gateway =
        new TestGateway(
            urls,
            "priority.header=P",
            "cache.ttl=0",
            "backup.urls=" + validator.url("h2c"),
            "--management.opentelemetry.tracing.export.otlp.endpoint=" + validator.url("http"),
            "decision-log.path=" + folder.resolve("log"),
            "blocking.jars=" + ThrowingCheck.jarIn(folder))) {
      // Another page has the metrics that exist only with Redis, which this gateway lacks.
      assertThat(find("(?m)(?<=^\\| `)checkgate_\\w+", manual))
          .containsExactlyInAnyOrderElementsOf(
              find("(?<=# TYPE )checkgate_\\w+", gateway.metrics()));
      assertThat(manual)
          .contains(
              find("(?<=reason=\")[\\w-]+", gateway.metrics()).stream()
                  .map(reason -> "`" + reason + "`")
                  .toList());
      assertThat(gateway.metrics())
          .contains(find("\\b(checkgate|jvm|process|system)_\\w+", manual));
    }
  }

  @Test
  void theManualListsExactlyTheCausesThatExist() throws Exception {
    String section =
        Files.readString(Path.of("docs/wire.md")).split("### Causes", -1)[1].split("\n#", -1)[0];
    assertThat(find("(?m)^\\| `[\\w-]+` \\| `[\\w-]+` \\| [a-z]+", section))
        .containsExactlyElementsOf(
            Stream.of(Cause.values())
                .map(
                    cause ->
                        "| `%s` | `%s` | %s"
                            .formatted(
                                cause.label(),
                                cause.reason().label(),
                                cause.party().name().toLowerCase(Locale.ROOT)))
                .toList());
  }

  private static List<String> find(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(MatchResult::group).toList();
  }

  private static String checks(String outcome, String reason, int count) {
    return "checkgate_checks_total{outcome=\"%s\",reason=\"%s\",route=\"%s\"} %d.0"
        .formatted(outcome, reason, reason.equals("not-found") ? "" : "default", count);
  }
}
