package dev.checkgate.core.guard;

import dev.checkgate.core.Cause;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.Standing;
import io.github.resilience4j.ratelimiter.RequestNotPermitted;
import io.github.resilience4j.reactor.ratelimiter.operator.RateLimiterOperator;
import reactor.core.publisher.Mono;

/**
 * Refuses, at once, the checks beyond a number a second. The further behind a check ranks, the more
 * of the bucket's reserve it must leave to others. That costs a flood some of its burst, and none
 * of its rate.
 */
public final class RateLimit {
  private static final Mono<Permit> REFUSED =
      Mono.error(() -> new RefusedException(Cause.RATE_LIMIT));

  private final TokenBucket bucket;
  private final Precedence precedence;
  private final RateLimiterOperator<Permit> operator;

  public RateLimit(TokenBucket bucket, Precedence precedence) {
    this.bucket = bucket;
    this.precedence = precedence;
    this.operator = RateLimiterOperator.of(new BucketLimiter(bucket));
  }

  public Precedence precedence() {
    return precedence;
  }

  Mono<Permit> admit(Standing standing, Mono<Permit> next) {
    if (!precedence.ranks()) {
      return limited(next);
    }
    Mono<Permit> counted = next.doFirst(() -> precedence.admitted(standing));
    return Mono.defer(
        () -> bucket.hasMoreThan(precedence.behind(standing)) ? limited(counted) : REFUSED);
  }

  private Mono<Permit> limited(Mono<Permit> next) {
    return next.transform(operator)
        .onErrorResume(error -> error instanceof RequestNotPermitted ? REFUSED : Mono.error(error));
  }
}
