package dev.checkgate.validator;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Outcome;
import java.time.Duration;
import reactor.core.publisher.Mono;

/** Bounds one whole exchange with a validator, from pool wait to last byte, and times it. */
public final class Timeout implements Checker {
  private final String validator;
  private final Checker next;

  public Timeout(String validator, Checker next) {
    this.validator = validator;
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    Deadline deadline = call.deadline();
    long budget = deadline.budget();
    if (budget <= 0) {
      return Mono.just(Deadline.TOO_SHORT);
    }
    long began = deadline.now();
    // A timeout counts against the validator unless the caller's own deadline cut its time.
    boolean callersDoing = deadline.shortenedByCaller() && budget < deadline.timeoutNanos();
    return next.check(call)
        .name("validator")
        .timeout(
            Duration.ofNanos(budget), Mono.just(Deadline.ranOut(callersDoing)), deadline.loop())
        .doOnNext(outcome -> call.trace().called(validator, deadline.now() - began));
  }
}
