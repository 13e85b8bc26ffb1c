package dev.checkgate.cache;

import static dev.checkgate.support.TestGateway.assertProblem;
import static dev.checkgate.support.TestGateway.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.GrpcPeers;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CacheOnTheWireTest {
  @AutoClose private final StubValidator validator = new StubValidator();
  private final String urls = "validator.urls=" + validator.url("http");

  private static String header(HttpResponse<?> response, String name) {
    return response.headers().firstValue(name).orElse(null);
  }

  @Test
  void eachAnswerSaysWhatHappenedAndSoDoTheLogAndTheMetrics(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("decisions");
    validator.hold();
    try (var gateway = new TestGateway(urls, "cache.ttl=1h", "decision-log.path=" + log)) {
      var first = gateway.postAsync("{}", "X-Request-Id", "first");
      var call = validator.next();
      var second = gateway.postAsync("{}", "X-Request-Id", "second");
      await().until(() -> gateway.metric("checkgate_body_held_bytes") >= 4);
      call.answer(403, "no", "X-Request-Id", "first");
      assertThat(header(first.join(), "cache-status")).isEqualTo("checkgate; fwd=miss");
      assertThat(header(second.join(), "cache-status")).isEqualTo("checkgate; fwd=miss; collapsed");
      var third = gateway.post("{}", "X-Request-Id", "third");
      assertThat(third.statusCode() + third.body()).isEqualTo("403no");
      assertThat(header(third, "cache-status")).isEqualTo("checkgate; hit");
      assertThat(header(third, "age")).containsOnlyDigits();
      assertThat(third.headers().allValues("x-request-id")).containsExactly("third");
      for (String use : new String[] {"miss", "shared", "hit"}) {
        assertThat(gateway.metric("checkgate_cache_checks_total", use)).isEqualTo(1);
        await().until(() -> Files.readString(log).contains("\"cache\":\"" + use + "\""));
      }
      assertThat(gateway.metric("checkgate_cache_held_bytes")).isPositive();
    }
  }

  @Test
  void aCallWhoseOnlyCallerHasLeftStillFillsTheCache() throws Exception {
    validator.hold();
    try (var gateway = new TestGateway(urls, "cache.ttl=1h", "validator.forward-headers=")) {
      StubValidator.Received call;
      try (var caller = Wire.to(gateway.port())) {
        caller.send("POST /check HTTP/1.1\nHost: h\nContent-Length: 2\n\n{}");
        call = validator.next();
        caller.reset();
      }
      await().until(() -> gateway.metric("checkgate_checks_total", "abandoned") == 1);
      call.answer(200, "yes");
      assertThat(gateway.post("{}").body()).isEqualTo("yes");
    }
  }

  @Test
  void aStaleAnswerComesBeforeTheFallbackAndHasItsEnvelope() {
    try (var gateway =
        new TestGateway(
            urls,
            "cache.ttl=0",
            "cache.stale-if-error=1h",
            "response=envelope",
            "validator.idle-timeout=0",
            "fallback.status=202",
            "fallback.body=review")) {
      gateway.post("{\"request_id\":\"known\"}");
      validator.close();
      var stale = gateway.post("{\"request_id\":\"known\"}");
      assertThat(json(stale).at("/result/request_id").asString()).isEqualTo("known");
      assertThat(header(stale, "checkgate-degraded")).isEqualTo("validator-unreachable");
      assertThat(header(stale, "cache-status")).startsWith("checkgate; fwd=stale");
      assertThat(gateway.post("{}").body()).isEqualTo("review");
      assertThat(gateway.metric("checkgate_cache_checks_total", "stale")).isEqualTo(1);
      assertThat(gateway.metric("checkgate_on_time_total")).isEqualTo(1);
    }
  }

  @Test
  void theValidatorGetsOnlyTheListedHeadersAndThoseThatAlwaysPass() throws Exception {
    validator.hold();
    try (var gateway =
        new TestGateway(
            urls,
            "validator.forward-headers= Cookie , x-forwarded-host",
            "validator.headers.X-Key=k")) {
      var answer =
          gateway.postAsync(
              "{}",
              "cookie",
              "s=1",
              "Authorization",
              "a",
              "Content-Type",
              "a/b",
              "traceparent",
              "t",
              "baggage",
              "b");
      var call = validator.next();
      call.echo();
      assertThat(call.headers.names())
          .map(name -> name.toLowerCase(Locale.ROOT))
          .containsExactlyInAnyOrder(
              "cookie",
              "x-forwarded-host",
              "content-type",
              "traceparent",
              "x-request-id",
              "x-timeout-ms",
              "x-key",
              "host",
              "content-length");
      assertThat(header(answer.join(), "cache-status")).isNull();
    }
  }

  @Test
  void theRateLimitCountsEachCheckOnceAndAppliesToHits() {
    try (var gateway =
        new TestGateway(urls, "cache.ttl=1h", "rate-limit.per-second=1", "rate-limit.burst=1")) {
      assertThat(gateway.post("{}").statusCode()).isEqualTo(200);
      assertProblem(
          await().until(() -> gateway.post("{}"), answer -> answer.statusCode() != 200),
          429,
          "rate-limited");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sla=62s, 1",
    "rate-limit.per-second=500, 1",
    "validator.headers.X-Key=new, 2",
    "validator.forward-headers=Cookie, 2",
    "cache.ttl=2h, 2",
    "cache.max-size=1MB, 2",
    "validator.urls=URL?v=2, 2"
  })
  void aReloadEmptiesTheCacheIfTheAnswersMayDiffer(String change, int calls) {
    String[] before = {urls, "cache.ttl=1h", "validator.forward-headers=Authorization"};
    try (var gateway = new TestGateway(before)) {
      gateway.post("{}");
      assertThat(
              gateway.reload(
                  Stream.concat(
                          Stream.of(before),
                          Stream.of(change.replace("URL", validator.url("http"))))
                      .toArray(String[]::new)))
          .isTrue();
      gateway.post("{}");
      assertThat(validator.received()).isEqualTo(calls);
      assertThat(gateway.metric("checkgate_cache_checks_total")).isEqualTo(2);
    }
  }

  @Test
  void aNamedRouteInheritsNoCache() {
    try (var gateway =
        new TestGateway(
            urls, "cache.ttl=1h", "routes.b.path=/b", "routes.b.methods=GET", "routes.b." + urls)) {
      gateway.get("/b");
      assertThat(header(gateway.get("/b"), "cache-status")).isNull();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "OK, 1",
    "PERMISSION_DENIED, 1",
    "UNAUTHENTICATED, 1",
    "NOT_FOUND, 2",
    "UNAVAILABLE, 2"
  })
  void grpcVerdictsAreKept(Status.Code code, int calls) throws Exception {
    var received = new AtomicInteger();
    try (var peers =
            new GrpcPeers(
                ServerCalls.asyncUnaryCall(
                    (question, answer) -> {
                      received.incrementAndGet();
                      if (code == Status.Code.OK) {
                        answer.onNext("yes " + question);
                        answer.onCompleted();
                      } else {
                        answer.onError(code.toStatus().asException());
                      }
                    }));
        var gateway =
            new TestGateway("validator.urls=" + peers.url(), "path=/**", "cache.ttl=1h")) {
      var channel = peers.clientOf(gateway.port());
      var method = GrpcPeers.method("a.B/C", MethodDescriptor.MethodType.UNARY);
      for (int i = 0; i < 2; i++) {
        var options = CallOptions.DEFAULT.withDeadlineAfter(Duration.ofMinutes(2 + i));
        var answer = ClientCalls.futureUnaryCall(channel.newCall(method, options), "ada");
        if (code == Status.Code.OK) {
          assertThat(answer.get()).isEqualTo("yes ada");
        } else {
          assertThatThrownBy(answer::get).hasMessageContaining(code.name());
        }
      }
      assertThat(received).hasValue(calls);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "cache.stale-if-error=1m|needs checkgate.cache.ttl",
        "cache.ttl=-1s|cache.ttl must be from 0ms to 168h",
        "cache.max-size=0|at least 1KB",
        "cache.ttl=1s;cache.max-size=9TB|raise -Xmx",
        "validator.forward-headers=X-Forwarded-*|whole names",
        "validator.forward-headers=Cookie Authorization|whole names",
        "validator.forward-headers=Host|X-Forwarded-Host"
      })
  void aMistakeStopsTheStart(String settings, String words) {
    assertThatThrownBy(() -> new TestGateway((urls + ";" + settings).split(";")))
        .hasMessageContaining(words);
  }
}
