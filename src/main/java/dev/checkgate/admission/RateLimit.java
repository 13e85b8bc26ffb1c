package dev.checkgate.admission;

import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.RequestNotPermitted;
import io.github.resilience4j.ratelimiter.internal.AtomicRateLimiter;
import io.github.resilience4j.reactor.ratelimiter.operator.RateLimiterOperator;
import java.time.Duration;
import java.util.function.LongSupplier;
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

  /**
   * A limiter whose window holds 100 ms' worth of permits, rounded up. The window is then stretched
   * to fit, which keeps any rate exact.
   */
  public static RateLimiter limiter(int perSecond, LongSupplier nanoClock) {
    int burst = (perSecond - 1) / 10 + 1;
    RateLimiterConfig config =
        RateLimiterConfig.custom()
            .limitForPeriod(burst)
            .limitRefreshPeriod(Duration.ofSeconds(burst).dividedBy(perSecond))
            .timeoutDuration(Duration.ZERO)
            .writableStackTraceEnabled(false)
            .build();
    return new AtomicRateLimiter("checks", config, nanoClock::getAsLong) {
      // The limiter parks a thread that loses a race, so the loops take turns.
      @Override
      public synchronized long reservePermission(int permits) {
        return super.reservePermission(permits);
      }
    };
  }

  @Override
  public Mono<Outcome> check(Call call) {
    return Mono.defer(() -> next.check(call))
        .transform(operator)
        .onErrorReturn(RequestNotPermitted.class, REFUSED);
  }
}
