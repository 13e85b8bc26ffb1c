package dev.checkgate.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.VirtualCalls;
import dev.checkgate.support.Wire;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Mono;

class FallbackTest {
  private static Outcome after(Outcome outcome, long callersMillis) {
    return new Fallback(200, "{}", call -> Mono.just(outcome))
        .check(new VirtualCalls().call("", callersMillis))
        .block();
  }

  @ParameterizedTest
  @EnumSource
  void replacesOnlyTheGatewaysOwn502To504AndNeverUnderAShortenedDeadline(Reason reason) {
    var refusal = new Outcome.Failed(reason, "", Health.FAILED, true);
    assertThat(after(refusal, 300) instanceof Outcome.Degraded)
        .isEqualTo(Set.of(502, 503, 504).contains(reason.status()));
    assertThat(after(refusal, 299)).isSameAs(refusal);
  }

  @Test
  void leavesAValidatorsOwnAnswerAndWhatACallerCanProvoke() {
    var own = VirtualCalls.answer(503, "busy");
    var tooLarge = new Outcome.Refused(Reason.VALIDATOR_BROKEN, "");
    assertThat(after(tooLarge, 300)).isSameAs(tooLarge);
    assertThat(after(own, 300)).isSameAs(own);
    assertThat(after(BodyBudget.EXHAUSTED, 300)).isSameAs(BodyBudget.EXHAUSTED);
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
}
