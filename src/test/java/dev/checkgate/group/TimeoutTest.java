package dev.checkgate.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Call;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.support.VirtualCalls;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;

class TimeoutTest {
  private final VirtualCalls calls = new VirtualCalls();
  private final TestPublisher<Outcome> validator = TestPublisher.create();
  private final Timeout timeout = new Timeout("v", call -> validator.mono());

  @ParameterizedTest(name = "allowed {0} ms, {1} ms spent: {2} ms, {3}")
  @CsvSource({
    "300, 0, 250, TIMED_OUT",
    "300, 50, 240, TIMED_OUT",
    "60000, 0, 250, TIMED_OUT",
    "280, 0, 250, TIMED_OUT",
    "250, 0, 240, TIMED_OUT",
    "230, 0, 220, UNKNOWN",
    "220, 0, 210, UNKNOWN"
  })
  void endsAtTheTimeoutOrWhatIsLeftAndCancels(int allowed, int spent, int budget, Health health) {
    Call call = calls.call("", allowed);
    calls.advance(spent);
    StepVerifier.withVirtualTime(() -> timeout.check(call), () -> calls.clock, 1)
        .expectSubscription()
        .expectNoEvent(Duration.ofMillis(budget))
        .assertNext(outcome -> assertThat(outcome.health()).isEqualTo(health))
        .verifyComplete();
    validator.assertCancelled();
    assertThat(call.trace().validatorNanos()).isEqualTo(budget * 1_000_000L);
  }

  @Test
  void callsNobodyWhenNoTimeIsLeft() {
    StepVerifier.create(timeout.check(calls.call("", 10)))
        .expectNext(Deadline.TOO_SHORT)
        .verifyComplete();
    validator.assertWasNotSubscribed();
  }
}
