package dev.checkgate.group;

import static dev.checkgate.support.HeldChecker.OK;
import static dev.checkgate.support.HeldChecker.call;
import static dev.checkgate.support.HeldChecker.status;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Checker;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import dev.checkgate.check.Throttle;
import dev.checkgate.support.HeldChecker;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.test.scheduler.VirtualTimeScheduler;

class ValidatorsTest implements Throttle {
  private static final Outcome RECYCLED =
      failed(Reason.VALIDATOR_UNREACHABLE, Health.UNKNOWN, false);
  private static final Outcome NO_CONNECTION =
      failed(Reason.VALIDATOR_UNREACHABLE, Health.FAILED, false);
  private static final Outcome BROKEN = failed(Reason.VALIDATOR_BROKEN, Health.FAILED, true);
  private static final Outcome TIMED_OUT = failed(Reason.TIMEOUT, Health.TIMED_OUT, true);

  private final VirtualTimeScheduler loop = VirtualTimeScheduler.create();
  private final HeldChecker first = new HeldChecker();
  private final HeldChecker second = new HeldChecker();
  private final List<String> told = new ArrayList<>();
  private boolean exhausted;
  private Outcome scripted = OK;
  private final Checker script = call -> Mono.just(scripted);

  @Override
  public boolean isExhausted(long now) {
    return exhausted;
  }

  @Override
  public void validatorLost(long failingSince, long now) {
    told.add("lost");
  }

  private static Outcome failed(Reason reason, Health health, boolean mayHaveArrived) {
    return new Outcome.Failed(reason, "", health, mayHaveArrived);
  }

  private Validators group(boolean idempotent, Checker... exchanges) {
    return new Validators(
        Arrays.stream(exchanges).map(each -> new Validator("v", each)).toList(), idempotent, this);
  }

  private CompletableFuture<Outcome> send(Validators group) {
    return group.check(call(loop)).toFuture();
  }

  /** Sends a check every millisecond, and returns the state of the first breaker afterwards. */
  private State drive(Validators group, Outcome outcome, int millis) {
    scripted = outcome;
    for (int i = 0; i < millis; i++) {
      send(group);
      loop.advanceTimeBy(ofMillis(1));
    }
    return group.members().get(0).state();
  }

  @Test
  void anUnsentCheckGoesToAnotherValidator() {
    Validators group = group(false, first, second);
    CompletableFuture<Outcome> outcome = send(group);
    first.end(0, NO_CONNECTION);
    second.end(0, OK);
    assertThat(outcome).isCompletedWithValue(OK);
    assertThat(group.resends()).isOne();
  }

  @Test
  void aCheckThatMayHaveArrivedIsResentOnlyIfIdempotent() {
    CompletableFuture<Outcome> once = send(group(false, first, second));
    first.end(0, BROKEN);
    assertThat(once).isCompletedWithValue(BROKEN);
    assertThat(second.calls).isEmpty();

    CompletableFuture<Outcome> twice = send(group(true, first, second));
    first.end(1, BROKEN);
    second.end(0, OK);
    assertThat(twice).isCompletedWithValue(OK);
  }

  @Test
  void anAnswerIsNeverResent() {
    Outcome error = status(500);
    CompletableFuture<Outcome> outcome = send(group(true, first, second));
    first.end(0, error);
    assertThat(outcome).isCompletedWithValue(error);
  }

  @Test
  void aValidatorThatRefusesStreamsIsNotFavouredForItsSpeed() {
    Outcome refused = failed(Reason.VALIDATOR_UNREACHABLE, Health.OVERLOADED, false);
    Validators group = group(false, script, second);
    assertThat(drive(group, refused, 200)).isEqualTo(State.CLOSED);
    assertThat(second.calls).hasSize(200);
    assertThat(group.resends()).isLessThan(50);
  }

  @Test
  void aThousandRecycledStreamsAtOnceCostNoCheck() {
    Validators group = group(false, first);
    List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      outcomes.add(send(group));
    }
    for (int i = 0; i < 2000; i++) {
      first.end(i, i < 1000 ? RECYCLED : OK);
    }
    assertThat(outcomes).allSatisfy(outcome -> assertThat(outcome).isCompletedWithValue(OK));
  }

  @Test
  void nothingIsResentAfterTheDeadline() {
    CompletableFuture<Outcome> outcome = send(group(false, first));
    loop.advanceTimeBy(ofMillis(290));
    first.end(0, RECYCLED);
    assertThat(outcome).isCompletedWithValue(RECYCLED);
  }

  @Test
  void repeatsAreHeldToATenthOfTheChecks() {
    Validators group = group(true, script);
    scripted = BROKEN;
    for (int i = 0; i < 10_000; i++) {
      send(group);
    }
    assertThat(group.resends()).isBetween(1000L, 1200L);
    assertThat(group.members().get(0).outstanding()).isZero();
  }

  @Test
  void aCallerWhoLeavesCancelsTheCallAndCountsForNothing() {
    Validators group = group(false, first);
    exhausted = true;
    for (int i = 0; i < 100; i++) {
      group.check(call(loop)).subscribe().dispose();
      loop.advanceTimeBy(ofMillis(50));
    }
    assertThat(first.cancelled).isEqualTo(100);
    assertThat(group.members().get(0).outstanding()).isZero();
  }

  @Test
  void failuresOpenTheBreakerAndATrialClosesIt() {
    Validators group = group(false, script);
    assertThat(drive(group, status(500), 600)).isEqualTo(State.OPEN);
    assertThat(((Outcome.Refused) send(group).join()).reason()).isEqualTo(Reason.VALIDATOR_DOWN);
    assertThat(drive(group, status(500), 3000)).isEqualTo(State.OPEN);
    assertThat(drive(group, OK, 500)).isEqualTo(State.CLOSED);
    assertThat(told).containsExactly("lost");
  }

  @Test
  void neitherABlipNorRejectionsOpenIt() {
    Validators group = group(false, script);
    exhausted = true;
    drive(group, OK, 1000);
    drive(group, TIMED_OUT, 200);
    drive(group, status(422), 2000);
    drive(group, failed(Reason.TIMEOUT, Health.UNKNOWN, true), 2000);
    assertThat(told).isEmpty();
  }

  @Test
  void overloadOpensTheLastBreakerOnlyOnceTheLimitIsExhausted() {
    Validators group = group(false, script);
    assertThat(drive(group, status(503), 3000)).isEqualTo(State.CLOSED);
    exhausted = true;
    assertThat(drive(group, TIMED_OUT, 110)).isEqualTo(State.OPEN);
  }

  @Test
  void aTrialWhoseCallerLeavesIsGivenToTheNextCheck() {
    Validators group = group(false, call -> scripted == null ? Mono.never() : Mono.just(scripted));
    drive(group, status(500), 600);
    loop.advanceTimeBy(ofMillis(500));
    scripted = null;
    group.check(call(loop)).subscribe().dispose();
    assertThat(drive(group, OK, 1)).isEqualTo(State.CLOSED);
  }
}
