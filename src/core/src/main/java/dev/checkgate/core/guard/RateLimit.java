package dev.checkgate.core.guard;

import dev.checkgate.core.Standing;
import io.github.resilience4j.reactor.ratelimiter.operator.RateLimiterOperator;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;

/**
 * Refuses, at once and through Resilience4j's operator, the checks beyond a number a second. The
 * further behind a check ranks, the more of the bucket's reserve it must leave to others. That
 * costs a flood some of its burst, and none of its rate.
 */
public final class RateLimit {

  private final TokenBucket bucket;
  private final Precedence precedence;

  /** Completes if there is a token, and fails if not. Either is at once. */
  private final Mono<Void> token;

  public RateLimit(TokenBucket bucket, Precedence precedence) {
    this.bucket = bucket;
    this.precedence = precedence;
    this.token = Mono.<Void>empty().transform(RateLimiterOperator.of(new BucketLimiter(bucket)));
  }

  public Precedence precedence() {
    return precedence;
  }

  /** Takes a token if the check may have one. */
  public boolean admits(Standing standing) {
    if (!precedence.ranks()) {
      return tookToken();
    }
    boolean admitted = bucket.hasMoreThan(precedence.behind(standing)) && tookToken();
    if (admitted) {
      precedence.admitted(standing);
    }
    return admitted;
  }

  /** The permit must not come through the operator, which would drop one that crosses a cancel. */
  private boolean tookToken() {
    return !token.subscribeWith(new Verdict()).refused;
  }

  private static final class Verdict extends BaseSubscriber<Void> {
    boolean refused;

    @Override
    protected void hookOnError(Throwable noToken) {
      refused = true;
    }
  }
}
