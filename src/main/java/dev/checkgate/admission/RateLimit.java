package dev.checkgate.admission;

import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import io.github.resilience4j.ratelimiter.RequestNotPermitted;
import io.github.resilience4j.reactor.ratelimiter.operator.RateLimiterOperator;
import reactor.core.publisher.Mono;

/**
 * Refuses, at once, the checks beyond a number a second. The further behind a check ranks, the more
 * of the bucket's reserve it must leave to others. That costs a flood some of its burst, and none
 * of its rate.
 */
public final class RateLimit implements Checker {
  private static final Outcome REFUSED = Cause.RATE_LIMIT.refusal();

  private final TokenBucket bucket;
  private final Precedence precedence;
  private final RateLimiterOperator<Outcome> operator;
  private final Checker next;

  public RateLimit(TokenBucket bucket, Precedence precedence, Checker next) {
    this.bucket = bucket;
    this.precedence = precedence;
    this.operator = RateLimiterOperator.of(new BucketLimiter(bucket));
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    Mono<Outcome> limited =
        Mono.defer(
                () -> {
                  precedence.admitted(call.standing());
                  return next.check(call);
                })
            .transform(operator)
            .onErrorReturn(RequestNotPermitted.class, REFUSED);
    return precedence.equals(Precedence.NONE)
        ? limited
        : Mono.defer(
            () ->
                bucket.hasMoreThan(precedence.behind(call.standing()))
                    ? limited
                    : Mono.just(REFUSED));
  }
}
