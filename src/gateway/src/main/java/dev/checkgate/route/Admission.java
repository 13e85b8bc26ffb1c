package dev.checkgate.route;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Outcomes;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.guard.Guard;
import dev.checkgate.core.guard.Permit;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Runs the stages below under a permit from the core's guard, and ends it with their outcome.
 *
 * @param protects whose answers the limit learns from
 */
record Admission(Guard guard, Outcome.Source protects, Checker next) implements Checker {
  @Override
  public Mono<Outcome> check(Call call) {
    call.timeline().beginWait();
    return guard
        .acquire(call.deadline(), call.standing())
        .flatMap(permit -> admitted(call, permit))
        .onErrorResume(
            error ->
                error instanceof RefusedException why ? refused(call, why) : Mono.error(error));
  }

  private Mono<Outcome> admitted(Call call, Permit permit) {
    call.timeline().endWait();
    return Outcomes.whenEnded(
        Mono.defer(() -> next.check(call.with(permit))), outcome -> end(permit, outcome));
  }

  private void end(Permit permit, @Nullable Outcome outcome) {
    if (outcome == null
        || (outcome instanceof Outcome.Refused refusal
            && refusal.cause() == Cause.SHORT_DEADLINE)) {
      permit.cancel();
    } else if (outcome instanceof Outcome.Answered answer && answer.source() != protects) {
      permit.end(Health.UNKNOWN); // A blocking check's own answer says nothing about a validator.
    } else {
      permit.end(outcome.health());
    }
  }

  private Mono<Outcome> refused(Call call, RefusedException refused) {
    call.timeline().endWait();
    boolean blocking = refused.why() == Cause.LIMIT && protects == Outcome.Source.BLOCKING_CHECK;
    return Mono.just(Outcome.refusal(blocking ? Cause.BLOCKING_FULL : refused.why()));
  }
}
