package dev.checkgate.admission;

import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RequestNotPermitted;
import io.github.resilience4j.reactor.ratelimiter.operator.RateLimiterOperator;
import reactor.core.publisher.Mono;

/** Refuses, at once, the checks beyond a number a second. */
public final class RateLimit implements Checker {
  private static final Outcome REFUSED = Cause.RATE_LIMIT.refusal();

  private final RateLimiterOperator<Outcome> operator;
  private final Checker next;

  /** The limiter must never wait for a permit. */
  public RateLimit(RateLimiter limiter, Checker next) {
    this.operator = RateLimiterOperator.of(limiter);
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    return Mono.defer(() -> next.check(call))
        .transform(operator)
        .onErrorReturn(RequestNotPermitted.class, REFUSED);
  }
}
