package dev.checkgate.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Timeline;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.support.Calls;
import dev.checkgate.support.VirtualCalls;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;

class SendingTest {
  private final VirtualCalls calls = new VirtualCalls();
  private final TestPublisher<Outcome> validator = TestPublisher.create();
  private final Group group = Calls.group(new FixedLimit(1), attempt -> validator.mono());
  private Timeline timeline;

  private Mono<Outcome> send(Call call) {
    timeline = call.timeline();
    return Sending.of(group, group.members().get(0), call);
  }

  @ParameterizedTest(name = "allowed {0} ms, {1} ms spent: {2} ms, {3}")
  @CsvSource({
    "300, 0, 250, NO_ANSWER",
    "300, 50, 240, NO_ANSWER",
    "300, 200, 90, LATE_START",
    "60000, 0, 250, NO_ANSWER",
    "280, 0, 250, NO_ANSWER",
    "250, 0, 240, NO_ANSWER",
    "230, 0, 220, SHORT_DEADLINE",
    "220, 0, 210, SHORT_DEADLINE"
  })
  void endsAtTheTimeoutOrWhatIsLeftAndCancels(int allowed, int spent, int budget, Cause cause) {
    Call call = calls.call("", allowed);
    calls.advance(spent);
    StepVerifier.withVirtualTime(() -> send(call), () -> calls.clock, 1)
        .expectSubscription()
        .expectNoEvent(Duration.ofMillis(budget))
        .expectNext(Outcome.refusal(cause))
        .verifyComplete();
    validator.assertCancelled();
    assertThat(timeline.validatorNanos()).isEqualTo(budget * 1_000_000L);
  }

  @ParameterizedTest(name = "allowed {0} ms, {2} after {1} ms: {3}, {4}")
  @CsvSource({
    "300, 249, reset, NO_ANSWER, TIMED_OUT",
    "300, 249, status, NO_ANSWER, TIMED_OUT",
    "100, 89, reset, SHORT_DEADLINE, UNKNOWN",
    "100, 89, status, SHORT_DEADLINE, UNKNOWN",
    "300, 200, reset, BROKEN_ANSWER, FAILED",
    "300, 200, status, , TIMED_OUT",
    "100, 50, status, , UNKNOWN"
  })
  void aValidatorThatGivesUpAtItsDeadlineHasTimedOut(
      int allowed, int after, String how, Cause cause, Health health) {
    var outcome = send(calls.call("", allowed)).toFuture();
    calls.advance(after);
    validator.emit(
        how.equals("reset")
            ? Outcome.refusal(Cause.BROKEN_ANSWER)
            : new Outcome.Answered(
                Calls.OK.response(), Health.TIMED_OUT, Outcome.Source.VALIDATOR));
    assertThat(outcome.join() instanceof Outcome.Refused refusal ? refusal.cause() : null)
        .isEqualTo(cause);
    assertThat(outcome.join().health()).isEqualTo(health);
  }

  @Test
  void callsNobodyWhenNoTimeIsLeft() {
    StepVerifier.create(send(calls.call("", 10)))
        .expectNext(Outcome.refusal(Cause.SHORT_DEADLINE))
        .verifyComplete();
    validator.assertWasNotSubscribed();
    assertThat(timeline.lastValidator()).isNull();
  }
}
