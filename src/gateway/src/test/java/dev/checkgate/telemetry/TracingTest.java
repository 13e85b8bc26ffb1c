package dev.checkgate.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.checkgate.core.Cause;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.netty.http.HttpProtocol;

/** Spans as a collector gets them. */
class TracingTest {
  private static final String OTLP = "--management.opentelemetry.tracing.export.otlp.";
  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
  private static final String PARENT = "00f067aa0ba902b7";
  private static final String SAMPLED = "00-" + TRACE + "-" + PARENT + "-01";

  @AutoClose private final StubValidator validator = new StubValidator().hold();

  @AutoClose
  private final StubValidator collector =
      new StubValidator(server -> server.protocol(HttpProtocol.HTTP11)).hold();

  private TestGateway gateway(double probability, String... more) {
    return new TestGateway(
        Stream.concat(
                Stream.of(
                    "validator.urls=" + validator.url("http") + "?key=s3cret",
                    OTLP + "endpoint=" + collector.url("http"),
                    OTLP + "headers.Authorization=Bearer vendor",
                    "--management.tracing.sampling.probability=" + probability),
                Stream.of(more))
            .toArray(String[]::new));
  }

  /** The next so many spans, in the order that they ended. */
  private List<Span> collect(int count) throws Exception {
    List<Span> spans = new ArrayList<>();
    while (spans.size() < count) {
      var export = collector.next();
      export.answer(200, "");
      assertThat(export.headers.get("authorization")).isEqualTo("Bearer vendor");
      assertThat(new String(export.body, UTF_8)).doesNotContain("s3cret");
      for (var ofResource :
          ExportTraceServiceRequest.parseFrom(export.body).getResourceSpansList()) {
        assertThat(attributes(ofResource.getResource().getAttributesList()))
            .containsEntry("service.name", "checkgate")
            .containsEntry("service.instance.id", "gate-1");
        ofResource.getScopeSpansList().forEach(ofScope -> spans.addAll(ofScope.getSpansList()));
      }
    }
    return spans;
  }

  private static Map<String, Object> attributes(List<KeyValue> pairs) {
    return pairs.stream()
        .collect(Collectors.toMap(KeyValue::getKey, pair -> valueOf(pair.getValue())));
  }

  private static Object valueOf(AnyValue value) {
    return value.getAllFields().values().iterator().next();
  }

  private static String hex(ByteString id) {
    return HexFormat.of().formatHex(id.toByteArray());
  }

  @Test
  void theValidatorContinuesTheCallersTraceUnderEachAttempt() throws Exception {
    try (var gateway = gateway(0, "validator.idempotent=true", "validator.headers.Key=s3cret")) {
      var answer =
          gateway.postAsync(
              "s3cret",
              "traceparent",
              SAMPLED,
              "tracestate",
              "a=b",
              "tracestate",
              "c=d",
              "Authorization",
              "s3cret");
      var broken = validator.next();
      broken.hangUp();
      var resent = validator.next();
      resent.answer(403, "s3cret");
      answer.join();

      List<Span> spans = collect(3);
      Span check = spans.get(2);
      assertThat(spans).map(Span::getName).containsExactly("attempt", "attempt", "check default");
      assertThat(spans).map(span -> hex(span.getTraceId())).containsOnly(TRACE);
      assertThat(spans)
          .map(span -> hex(span.getParentSpanId()))
          .containsExactly(hex(check.getSpanId()), hex(check.getSpanId()), PARENT);
      assertThat(List.of(broken, resent))
          .map(call -> call.headers.get("traceparent"))
          .containsExactlyElementsOf(
              spans.subList(0, 2).stream()
                  .map(span -> SAMPLED.replace(PARENT, hex(span.getSpanId())))
                  .toList());
      assertThat(resent.headers.getAll("tracestate")).containsExactly("a=b,c=d");
      assertThat(spans)
          .map(span -> span.getStatus().getCode())
          .containsExactly(
              Status.StatusCode.STATUS_CODE_ERROR,
              Status.StatusCode.STATUS_CODE_UNSET,
              Status.StatusCode.STATUS_CODE_UNSET);
      assertThat(attributes(spans.get(0).getAttributesList()))
          .containsEntry("checkgate.cause", Cause.BROKEN_ANSWER.label())
          .containsEntry("checkgate.validator", validator.url("http"));
      assertThat(attributes(check.getAttributesList()))
          .containsEntry("checkgate.route", "default")
          .containsEntry("checkgate.outcome", "answered")
          .containsEntry("http.response.status_code", 403L);
      double msToFirstAttempt =
          (spans.get(0).getStartTimeUnixNano() - check.getStartTimeUnixNano()) / 1e6;
      assertThat((Double) attributes(check.getAttributesList()).get("checkgate.queue_ms"))
          .isBetween(0.0, msToFirstAttempt);
      assertThat(check.getStartTimeUnixNano())
          .isLessThanOrEqualTo(spans.get(0).getStartTimeUnixNano());
      await().until(() -> gateway.metric("checkgate_spans_exported_total") == 3);
    }
  }

  @Test
  void aRefusalHasItsWaitAndItsCauseAndTheDecisionLogHasItsTrace(@TempDir Path folder)
      throws Exception {
    Path log = folder.resolve("log");
    try (var gateway = gateway(1, "bulkhead.max-concurrent=1", "decision-log.path=" + log)) {
      var holder = gateway.postAsync("{}");
      var held = validator.next();
      assertThat(gateway.post("{}").statusCode()).isEqualTo(503);

      Span refused = collect(1).get(0);
      Map<String, Object> attributes = attributes(refused.getAttributesList());
      assertThat(attributes)
          .containsEntry("checkgate.outcome", "refused")
          .containsEntry("checkgate.cause", "ceiling");
      assertThat((double) attributes.get("checkgate.queue_ms")).isGreaterThan(40);
      assertThat(refused.getEndTimeUnixNano() - refused.getStartTimeUnixNano())
          .isGreaterThan(40_000_000);
      await().until(() -> Files.readString(log).contains(hex(refused.getTraceId())));
      held.echo();
      holder.join();
      collect(2);
    }
  }

  @Test
  void aHitHasASpanThatSaysSoAndNoAttempt() throws Exception {
    validator.behave(StubValidator.Received::echo);
    try (var gateway = gateway(1, "cache.ttl=1h")) {
      gateway.post("{}");
      gateway.post("{}");
      assertThat(collect(3))
          .map(
              span ->
                  span.getName()
                      + " "
                      + attributes(span.getAttributesList()).get("checkgate.cache"))
          .containsExactly("attempt null", "check default miss", "check default hit");
    }
  }

  @Test
  void aB3TraceIsContinuedInTheFormThatItCameIn() throws Exception {
    try (var gateway = gateway(0)) {
      gateway.postAsync("{}", "b3", TRACE + "-" + PARENT + "-1");
      var single = validator.next();
      single.echo();
      List<Span> spans = collect(2);
      assertThat(hex(spans.get(1).getParentSpanId())).isEqualTo(PARENT);
      assertThat(single.headers.get("b3"))
          .isEqualTo(TRACE + "-" + hex(spans.get(0).getSpanId()) + "-1");
      assertThat(single.headers.get("traceparent")).contains(TRACE);

      gateway.postAsync(
          "{}",
          "X-B3-TraceId",
          TRACE,
          "X-B3-SpanId",
          PARENT,
          "X-B3-ParentSpanId",
          PARENT,
          "X-B3-Sampled",
          "1");
      var multi = validator.next();
      multi.echo();
      assertThat(multi.headers.getAll("x-b3-spanid"))
          .containsExactly(hex(collect(2).get(0).getSpanId()));
      assertThat(multi.headers.getAll("x-b3-traceid")).containsExactly(TRACE);
      assertThat(multi.headers.contains("x-b3-parentspanid")).isFalse();
    }
  }

  @Test
  void aServerSpanIsAnErrorOnlyForA5xx() throws Exception {
    try (var gateway = gateway(1)) {
      gateway.get("/check");
      gateway.post("{}", "X-Timeout-Ms", "0");
      assertThat(collect(3))
          .filteredOn(span -> span.getName().startsWith("check"))
          .map(span -> span.getStatus().getCode().name())
          .containsExactly("STATUS_CODE_UNSET", "STATUS_CODE_ERROR");
    }
  }

  @Test
  void aCallersDecisionNotToSampleIsFollowedAndPassedOn() throws Exception {
    try (var gateway = gateway(1)) {
      var answer = gateway.postAsync("{}", "traceparent", SAMPLED.replace("-01", "-00"));
      var call = validator.next();
      call.echo();
      answer.join();
      assertThat(call.headers.get("traceparent")).startsWith("00-" + TRACE).endsWith("-00");
      assertThat(gateway.metric("checkgate_spans_total")).isZero();
    }
  }

  @Test
  void aCollectorThatHangsStallsNoCheck() throws Exception {
    validator.behave(StubValidator.Received::echo);
    try (var gateway = gateway(1)) {
      gateway.post("{}");
      collector.next();
      for (int i = 0; i < 300; i++) {
        assertThat(gateway.post("{}").statusCode()).isEqualTo(200);
      }
      assertThat(gateway.metric("checkgate_spans_total")).isEqualTo(602);
      assertThat(gateway.metric("checkgate_spans_exported_total")).isZero();
    }
  }

  @Test
  void whileItIsOffTheCallersHeaderPassesAsItIs() throws Exception {
    try (var gateway = new TestGateway("validator.urls=" + validator.url("http"))) {
      var answer = gateway.postAsync("{}", "traceparent", SAMPLED);
      var call = validator.next();
      call.echo();
      answer.join();
      assertThat(call.headers.get("traceparent")).isEqualTo(SAMPLED);
    }
  }

  @Test
  void theWarmUpSendsTheCollectorNothing() {
    try (var gateway = gateway(1, "warm-up=1s")) {
      assertThat(gateway.metric("checkgate_spans_total")).isZero();
    }
    assertThat(collector.connections()).isZero();
  }
}
