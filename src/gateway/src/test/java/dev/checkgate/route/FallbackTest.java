package dev.checkgate.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Transport;
import dev.checkgate.core.Cause;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.support.Calls;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.VirtualCalls;
import dev.checkgate.support.Wire;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class FallbackTest {

  private static Outcome after(Outcome outcome, long callersMillis) {
    return new Fallback(Fallback.response(200, "{}"), call -> Mono.just(outcome))
        .check(new VirtualCalls().call("", callersMillis))
        .block();
  }

  private static Stream<String> replacedFor(long callersMillis) {
    return Stream.of(Cause.values())
        .filter(cause -> after(Outcome.refusal(cause), callersMillis) instanceof Outcome.Degraded)
        .map(Cause::label);
  }

  @Test
  void replacesOnlyWhatASlowFullOrAbsentValidatorCauses() {
    assertThat(replacedFor(300))
        .containsExactlyInAnyOrder(
            "ceiling",
            "late-start",
            "limit",
            "no-answer",
            "breaker-open",
            "no-connection",
            "connection-closed",
            "stream-refused");
  }

  @Test
  void aShortenedDeadlineLeavesOnlyWhatNoDeadlineCanCause() {
    assertThat(replacedFor(299))
        .containsExactlyInAnyOrder(
            "breaker-open", "no-connection", "connection-closed", "stream-refused");
  }

  @Test
  void aTimeoutThatTheGatewaySleptThroughIsNotReplaced() {
    var calls = new VirtualCalls();
    var paused =
        new Fallback(
            Fallback.response(200, "{}"),
            call ->
                Mono.fromRunnable(() -> calls.advance(600))
                    .thenReturn(Outcome.refusal(Cause.NO_ANSWER)));
    assertThat(paused.check(calls.call("")).block()).isEqualTo(Outcome.refusal(Cause.NO_ANSWER));
  }

  @Test
  void aLaterAttemptNeverOpensTheWayToIt() {
    var random = new Random(1);
    List<Outcome.Refused> ends =
        List.of(
            Outcome.refusal(Cause.BROKEN_ANSWER),
            Outcome.refusal(Cause.NO_ANSWER),
            Outcome.refusal(Cause.NO_ANSWER).withoutFallback(),
            Outcome.refusal(Cause.NO_CONNECTION),
            Outcome.refusal(Cause.CONNECTION_CLOSED));
    for (int round = 0; round < 200; round++) {
      List<Cause.FallbackRule> rules = new ArrayList<>();
      Transport failing =
          attempt -> {
            Outcome.Refused end = ends.get(random.nextInt(ends.size()));
            rules.add(end.fallback());
            return Mono.just(end);
          };
      Checker stages = Calls.stages(Calls.group(new FixedLimit(1), failing, failing), true);
      var refusal = (Outcome.Refused) stages.check(new VirtualCalls().call("")).block();
      assertThat(refusal.fallback()).isEqualTo(Collections.min(rules));
    }
  }

  @Test
  void leavesAValidatorsOwnAnswer() {
    var own = Calls.answer(503, "busy");
    assertThat(after(own, 300)).isSameAs(own);
  }

  @Test
  void isMarkedOnTheWireAndAnEmptySettingLeavesItOff() throws Exception {
    String nobody = "validator.urls=http://127.0.0.1:" + Wire.freePort();
    try (var on =
            new TestGateway(nobody, "fallback.body={\"a\":1,\"b\":2}", "fallback.status=202");
        var off = new TestGateway(nobody, "fallback.body=")) {
      var answer = on.post("{}");
      assertThat(answer.statusCode()).isEqualTo(202);
      assertThat(answer.body()).isEqualTo("{\"a\":1,\"b\":2}");
      assertThat(answer.headers().firstValue("checkgate-degraded"))
          .hasValue("validator-unreachable");
      TestGateway.assertProblem(off.post("{}"), 502, "validator-unreachable");
    }
  }

  @Test
  void aValidatorCannotMarkItsOwnAnswerAsDegraded() {
    try (var validator =
            new StubValidator()
                .behave(check -> check.answer(200, "", "Checkgate-Degraded", "timeout"));
        var gateway = new TestGateway("validator.urls=" + validator.url("http"))) {
      assertThat(gateway.post("{}").headers().map()).doesNotContainKey("checkgate-degraded");
    }
  }
}
