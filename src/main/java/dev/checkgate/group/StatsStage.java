package dev.checkgate.group;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Outcomes;
import reactor.core.publisher.Mono;

/** Keeps the figures on which the {@link Balancer}'s choice rests. */
public record StatsStage(Sender next) implements Sender {
  @Override
  public Mono<Outcome> send(Member member, Attempt attempt) {
    return Mono.defer(
        () -> {
          int among = member.stats.begin();
          return Outcomes.whenEnded(
              next.send(member, attempt),
              outcome -> {
                Health health = outcome == null ? Health.UNKNOWN : outcome.validatorHealth();
                member.stats.end(health, attempt.sentAt(), among, attempt.now());
              });
        });
  }
}
