package dev.checkgate.group;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Outcomes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * Lets an attempt through its validator's circuit breaker and reports how it ended. This is the one
 * place where the breakers and the limit hear of each other, and it holds no lock.
 */
public final class BreakerStage implements Sender {
  private static final Logger log = LoggerFactory.getLogger(BreakerStage.class);

  private final Group group;
  private final Sender next;

  public BreakerStage(Group group, Sender next) {
    this.group = group;
    this.next = next;
  }

  @Override
  public Mono<Outcome> send(Member member, Attempt attempt) {
    return Mono.defer(
        () -> {
          Breaker.Permit permit = member.breaker.tryAcquire(attempt.startedAt());
          return permit == null
              ? Mono.just(Cause.BREAKER_OPEN.refusal())
              : Outcomes.whenEnded(
                  next.send(member, attempt), outcome -> report(member, permit, attempt, outcome));
        });
  }

  private void report(
      Member member, Breaker.Permit permit, Attempt attempt, @Nullable Outcome outcome) {
    long now = attempt.now();
    Breaker.Change change = member.breaker.record(permit, outcome, alternativeTo(member), now);
    boolean noneUp = !member.isUp() && group.members().stream().noneMatch(Member::isUp);
    if (change == Breaker.Change.OPENED || noneUp) {
      group.permits().validatorLost(noneUp, now);
    }
    switch (change) {
      case OPENED -> log.warn("Validator {} is failing: its breaker is open", member);
      case CLOSED -> {
        member.stats.recover(now);
        log.info("Validator {} answers again: its breaker is closed", member);
      }
      case NONE -> {}
    }
  }

  private Breaker.Alternative alternativeTo(Member failing) {
    for (Member other : group.members()) {
      if (!other.equals(failing) && other.isDoingWell()) {
        return Breaker.Alternative.ANOTHER_VALIDATOR;
      }
    }
    return group.permits().isExhausted()
        ? Breaker.Alternative.NONE
        : Breaker.Alternative.LOWER_LIMIT;
  }
}
