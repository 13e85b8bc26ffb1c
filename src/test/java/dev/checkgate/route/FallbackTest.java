package dev.checkgate.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Cause;
import dev.checkgate.check.Outcome;
import dev.checkgate.support.Calls;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.VirtualCalls;
import dev.checkgate.support.Wire;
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
        .filter(cause -> after(cause.refusal(), callersMillis) instanceof Outcome.Degraded)
        .map(Cause::label);
  }

  @Test
  void replacesNothingThatACallerOrABlockingCheckBringsAbout() {
    assertThat(replacedFor(300))
        .containsExactlyInAnyOrder(
            "cpu",
            "descriptors",
            "ceiling",
            "late-start",
            "limit",
            "no-answer",
            "broken-answer",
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
