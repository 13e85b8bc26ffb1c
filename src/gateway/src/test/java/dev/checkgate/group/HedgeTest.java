package dev.checkgate.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Timeline;
import dev.checkgate.check.Transport;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import dev.checkgate.core.guard.Permits;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.route.Upstream;
import dev.checkgate.support.Calls;
import dev.checkgate.support.HeldChecker;
import dev.checkgate.support.VirtualCalls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class HedgeTest {
  private final VirtualCalls calls = new VirtualCalls();
  private final HeldChecker first = new HeldChecker();
  private final HeldChecker second = new HeldChecker();
  private Timeline timeline;
  private Group group;
  private Checker stages;
  private boolean learning = true;
  private int attempts;

  /** Teaches it that answers take so long. After that, attempts go to the two checkers in turn. */
  private void learn(int permits, int millis, Upstream.Repeats repeats) {
    Transport validator =
        attempt ->
            learning
                ? Mono.delay(Duration.ofMillis(millis), calls.clock).thenReturn(Calls.OK)
                : (attempts++ % 2 == 0 ? first : second).send(attempt);
    group =
        new Group(new Group.Shared(new Permits("default", new FixedLimit(permits), Calls.TIMEOUT)));
    group.setMembers(List.of(new Member("a", "", validator), new Member("b", "", validator)));
    stages = Calls.stages(group, Duration.ZERO, repeats);
    for (int i = 0; i < 32; i++) {
      stages.check(calls.call("")).subscribe();
      calls.advance(1000);
    }
    learning = false;
  }

  private CompletableFuture<Outcome> send() {
    Call call = calls.call("");
    timeline = call.timeline();
    return stages.check(call).toFuture();
  }

  private CompletableFuture<Outcome> hedged() {
    learn(10, 60, Upstream.Repeats.RESEND_AND_HEDGE);
    var outcome = send();
    calls.advance(59);
    assertThat(second.calls).isEmpty();
    calls.advance(11);
    assertThat(group.permits().inFlight()).isEqualTo(2);
    assertThat(group.members()).map(Member::outstanding).containsExactly(1, 1);
    return outcome;
  }

  @AfterEach
  void everyPermitReturns() {
    calls.advance(1000);
    assertThat(group.permits().inFlight()).isZero();
    assertThat(group.members()).allMatch(member -> member.outstanding() == 0 && member.isUp());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theFirstHealthyAnswerWinsAndTheLoserIsCancelled(boolean hedgeWins) {
    var outcome = hedged();
    String calledLast = timeline.lastValidator();
    (hedgeWins ? second : first).end(0, Calls.OK);
    assertThat(outcome).isCompletedWithValue(Calls.OK);
    assertThat((hedgeWins ? first : second).cancelled).isOne();
    assertThat(group.hedging().won()).isEqualTo(hedgeWins ? 1 : 0);
    assertThat(calledLast.equals(timeline.lastValidator())).isEqualTo(hedgeWins);
    assertThat(timeline.validatorNanos()).isEqualTo(70_000_000);
    assertThat(group.members()).allMatch(Member::isDoingWell);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anErrorWaitsForTheOtherCall(boolean hedgeFails) {
    var outcome = hedged();
    (hedgeFails ? second : first).end(0, Calls.status(500));
    assertThat(outcome).isNotDone();
    (hedgeFails ? first : second).end(0, Calls.OK);
    assertThat(outcome).isCompletedWithValue(Calls.OK);
  }

  @ParameterizedTest
  @CsvSource({"UNUSABLE_ANSWER", "MEMORY"})
  void anAnswerThatCameIsNotHiddenByTheOtherCallsTimeout(Cause cause) {
    var outcome = hedged();
    second.end(0, Outcome.refusal(cause));
    calls.advance(200);
    assertThat(Calls.causeOf(outcome)).isEqualTo(cause);
  }

  @Test
  void aCallerWhoLeavesCancelsBoth() {
    hedged().cancel(true);
    assertThat(List.of(first.cancelled, second.cancelled)).containsExactly(1, 1);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "not asked for, 10, 60, RESEND",
    "not idempotent, 10, 60, NEVER",
    "no permit, 1, 60, RESEND_AND_HEDGE",
    "no time, 10, 150, RESEND_AND_HEDGE"
  })
  void thereIsNoHedge(String why, int permits, int millis, Upstream.Repeats repeats) {
    learn(permits, millis, repeats);
    var outcome = send();
    calls.advance(249);
    first.end(0, Calls.OK);
    assertThat(second.calls).isEmpty();
    assertThat(outcome).isCompletedWithValue(Calls.OK);
  }

  @Test
  void hedgingStopsForASecondAfterACheckIsShed() {
    learn(2, 60, Upstream.Repeats.RESEND_AND_HEDGE);
    List.of(send(), send(), send()).forEach(each -> each.cancel(true));
    for (int expected : new int[] {0, 1}) {
      var outcome = send();
      calls.advance(100);
      assertThat(group.hedging().sent()).isEqualTo(expected);
      outcome.cancel(true);
      calls.advance(900);
    }
  }

  @Test
  void hedgesDrawOnTheResendBudget() {
    learn(10_000, 60, Upstream.Repeats.RESEND_AND_HEDGE);
    var outcomes = Stream.generate(this::send).limit(1000).toList();
    calls.advance(100);
    assertThat(group.hedging().sent()).isEqualTo(100);
    var critical =
        stages.check(Calls.from(new Standing(Priority.CRITICAL, null), calls.call(""))).toFuture();
    calls.advance(100);
    assertThat(group.hedging().sent()).as("a critical check still gets one").isEqualTo(101);
    critical.cancel(true);
    outcomes.forEach(each -> each.cancel(true));
  }
}
