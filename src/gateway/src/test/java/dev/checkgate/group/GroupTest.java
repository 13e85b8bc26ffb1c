package dev.checkgate.group;

import static dev.checkgate.support.Calls.OK;
import static dev.checkgate.support.Calls.call;
import static dev.checkgate.support.Calls.status;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Transport;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.support.Calls;
import dev.checkgate.support.HeldChecker;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.test.scheduler.VirtualTimeScheduler;

/** Resend, balancer and breaker together. */
class GroupTest {
  private static final Outcome RECYCLED = Outcome.refusal(Cause.CONNECTION_CLOSED);
  private static final Outcome NO_CONNECTION = Outcome.refusal(Cause.NO_CONNECTION);
  private static final Outcome BROKEN = Outcome.refusal(Cause.BROKEN_ANSWER);
  private static final Outcome TIMED_OUT = Outcome.refusal(Cause.NO_ANSWER);

  private final VirtualTimeScheduler loop = VirtualTimeScheduler.create();
  private final HeldChecker first = new HeldChecker();
  private final HeldChecker second = new HeldChecker();
  private boolean backlog;
  private boolean wasDown;
  private Outcome scripted = OK;
  private final Transport script = attempt -> Mono.just(scripted);
  private Checker stages;

  /** A limit that never moves, and that the test says is clearing a backlog or not. */
  private final class ScriptedLimit implements Limit {
    @Override
    public int limit() {
      return 10_000;
    }

    @Override
    public boolean isClearingBacklog(double now) {
      return backlog;
    }
  }

  private Group group(boolean idempotent, Transport... transports) {
    Group group = Calls.group(new ScriptedLimit(), transports);
    stages = Calls.stages(group, idempotent);
    return group;
  }

  private CompletableFuture<Outcome> send() {
    return stages.check(call(loop)).toFuture();
  }

  /** Sends a check every millisecond, and returns whether the first validator is then up. */
  private boolean isUpAfter(Group group, Outcome outcome, int millis) {
    scripted = outcome;
    for (int i = 0; i < millis; i++) {
      send();
      wasDown |= !group.members().get(0).isUp();
      loop.advanceTimeBy(ofMillis(1));
    }
    return group.members().get(0).isUp();
  }

  @Test
  void anUnsentCheckGoesToAnotherValidator() {
    Group group = group(false, first, second);
    CompletableFuture<Outcome> outcome = send();
    first.end(0, NO_CONNECTION);
    second.end(0, OK);
    assertThat(outcome).isCompletedWithValue(OK);
    assertThat(group.resends()).isOne();
  }

  @Test
  void aCheckThatMayHaveArrivedIsResentOnlyIfIdempotent() {
    group(false, first, second);
    var once = send();
    first.end(0, BROKEN);
    assertThat(once).isCompletedWithValue(BROKEN);
    assertThat(second.calls).isEmpty();

    group(true, first, second);
    var twice = send();
    first.end(1, BROKEN);
    second.end(0, OK);
    assertThat(twice).isCompletedWithValue(OK);
  }

  @Test
  void anAnswerIsNeverResent() {
    Outcome error = status(500);
    group(true, first, second);
    var outcome = send();
    first.end(0, error);
    assertThat(outcome).isCompletedWithValue(error);
  }

  @Test
  void aValidatorThatRefusesStreamsIsNotFavouredForItsSpeed() {
    Outcome refused = Outcome.refusal(Cause.STREAM_REFUSED);
    Group group = group(false, script, second);
    assertThat(isUpAfter(group, refused, 200)).isTrue();
    assertThat(second.calls).hasSize(200);
    assertThat(group.resends()).isLessThan(50);
  }

  @Test
  void aThousandRecycledStreamsAtOnceCostNoCheck() {
    group(false, first);
    List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      outcomes.add(send());
    }
    for (int i = 0; i < 2000; i++) {
      first.end(i, i < 1000 ? RECYCLED : OK);
    }
    assertThat(outcomes).allSatisfy(outcome -> assertThat(outcome).isCompletedWithValue(OK));
  }

  @Test
  void nothingIsResentAfterTheDeadline() {
    group(true, first);
    Call call = call(loop);
    loop.advanceTimeBy(ofMillis(50));
    var outcome = stages.check(call).toFuture();
    loop.advanceTimeBy(ofMillis(240));
    assertThat(outcome).isCompletedWithValue(TIMED_OUT);
    assertThat(first.calls).hasSize(1);
  }

  @Test
  void repeatsAreHeldToATenthOfTheChecks() {
    Group group = group(true, script);
    scripted = BROKEN;
    for (int i = 0; i < 10_000; i++) {
      send();
    }
    assertThat(group.resends()).isBetween(1000L, 1200L);
    assertThat(group.members().get(0).outstanding()).isZero();
  }

  @Test
  void repeatsLeaveRoomToResendChecksThatNeverArrived() {
    Group group =
        group(true, attempt -> scripted == null ? first.send(attempt) : Mono.just(scripted));
    scripted = BROKEN;
    for (int i = 0; i < 10_000; i++) {
      send();
    }
    scripted = null;
    long before = group.resends();
    for (int i = 0; i < 100; i++) {
      send();
    }
    for (int i = 0; i < 300; i++) {
      first.end(i, i < 200 ? RECYCLED : OK);
    }
    assertThat(group.resends() - before).isEqualTo(200);
  }

  @Test
  void aCheckThatMayHaveEndedItsConnectionIsResentOnce() {
    Group group = group(false, script);
    scripted = Outcome.refusal(Cause.CONNECTION_CLOSED).withoutFallback();
    send();
    assertThat(group.resends()).isOne();
  }

  @Test
  void aResendThatHadLittleTimeDoesNotHideTheTimeoutBeforeIt() {
    group(true, first);
    var outcome = send();
    loop.advanceTimeBy(ofMillis(300));
    assertThat(first.calls).hasSize(2);
    assertThat(outcome).isCompletedWithValue(TIMED_OUT);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aHangIsSeenThoughTheValidatorItselfGivesUpAtEachShortDeadline(int earlyMillis) {
    var gaveUp =
        new Outcome.Answered(
            ((Outcome.Answered) status(504)).response(),
            Health.TIMED_OUT,
            Outcome.Source.VALIDATOR);
    Group group =
        group(
            false,
            attempt ->
                Mono.delay(ofMillis(-earlyMillis).plusNanos(attempt.remaining()), loop)
                    .thenReturn(gaveUp));
    for (int i = 0; i < 300; i++) {
      stages.check(call(loop, "", 100)).subscribe();
      loop.advanceTimeBy(ofMillis(10));
    }
    assertThat(group.members().get(0).isUp()).isFalse();
  }

  @Test
  void aCallerWhoLeavesCancelsTheCallAndCountsForNothing() {
    Group group = group(false, first);
    for (int i = 1; i <= 100; i++) {
      stages.check(call(loop)).subscribe().dispose();
      loop.advanceTimeBy(ofMillis(50));
      if (i % 5 == 0) {
        send();
        first.end(first.sinks.size() - 1, OK);
      }
    }
    assertThat(first.cancelled).isEqualTo(100);
    assertThat(group.members().get(0).isUp()).isTrue();
    assertThat(group.members().get(0).outstanding()).isZero();
  }

  @Test
  void failuresOpenTheBreakerAndATrialClosesIt() {
    Group group = group(false, script);
    assertThat(isUpAfter(group, status(500), 600)).isFalse();
    assertThat(Calls.causeOf(send())).isEqualTo(Cause.BREAKER_OPEN);
    assertThat(isUpAfter(group, status(500), 3000)).isFalse();
    assertThat(isUpAfter(group, OK, 500)).isTrue();
  }

  @Test
  void neitherABlipNorRejectionsOpenIt() {
    Group group = group(false, script);
    isUpAfter(group, OK, 1000);
    isUpAfter(group, TIMED_OUT, 200);
    isUpAfter(group, status(422), 2000);
    isUpAfter(group, Outcome.refusal(Cause.SHORT_DEADLINE), 2000);
    assertThat(wasDown).isFalse();
  }

  @Test
  void timeoutsOpenTheLastBreakerOnlyOnceNoBacklogExplainsThem() {
    Group group = group(false, script);
    backlog = true;
    assertThat(isUpAfter(group, TIMED_OUT, 3000)).isTrue();
    backlog = false;
    assertThat(isUpAfter(group, TIMED_OUT, 110)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"500, 10", "503, 10", "500, 1000", "429, 1000"})
  void theLastBreakerStaysClosedWhileOtherChecksKeepSucceeding(
      int status, int millisBetweenSuccesses) {
    Group group = group(false, script);
    for (int i = 0; i < 10; i++) {
      isUpAfter(group, OK, 1);
      loop.advanceTimeBy(ofMillis(millisBetweenSuccesses - 1));
    }
    for (int millis = 0; millis < 5000; millis += millisBetweenSuccesses) {
      isUpAfter(group, status(status), millisBetweenSuccesses - 1);
      isUpAfter(group, OK, 1);
    }
    assertThat(wasDown).isFalse();
    assertThat(isUpAfter(group, status(status), 5600 + 20 * millisBetweenSuccesses)).isFalse();
  }

  @Test
  void aCallerWhoUsesUpItsQuotaDoesNotOpenTheLastBreaker() {
    Group group = group(false, script);
    for (int second = 0; second < 20; second += 2) {
      isUpAfter(group, OK, 100);
      isUpAfter(group, status(429), 1900);
    }
    assertThat(wasDown).isFalse();
  }

  @Test
  void aTrialRunsOnWhenItsCallerLeaves() {
    Group group =
        group(false, attempt -> scripted == null ? first.send(attempt) : Mono.just(scripted));
    isUpAfter(group, status(500), 600);
    loop.advanceTimeBy(ofMillis(500));
    scripted = null;
    stages.check(call(loop)).subscribe().dispose();
    assertThat(first.cancelled).isZero();
    first.end(0, OK);
    assertThat(group.members().get(0).isUp()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noCallerCanFakeAHang(boolean leaves) {
    Group group =
        group(
            false,
            attempt ->
                scripted == null
                    ? Mono.delay(ofMillis(60), loop).thenReturn(status(403))
                    : Mono.just(scripted));
    isUpAfter(group, status(400), 30); // Quick answers, against which 30 ms looks overdue.
    scripted = null;
    for (int i = 0; i < 500; i++) {
      var outcome = stages.check(call(loop, "", leaves ? 300 : 40)).toFuture();
      loop.advanceTimeBy(ofMillis(30));
      if (!outcome.cancel(true)) {
        assertThat(Calls.causeOf(outcome)).isEqualTo(Cause.SHORT_DEADLINE);
      }
      assertThat(group.members().get(0).isUp()).isTrue();
    }
  }
}
