package dev.checkgate.core.guard;

import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;
import java.util.Map;

/**
 * A {@link TokenBucket} as the limiter that Resilience4j's operator asks. The library's {@code
 * AtomicRateLimiter} counts in fixed windows, which refuse checks that arrive together, and parks a
 * thread that loses a race.
 */
record BucketLimiter(TokenBucket bucket) implements RateLimiter {
  private static final long REFUSED = -1;
  private static final RateLimiterConfig CONFIG =
      RateLimiterConfig.custom()
          .timeoutDuration(Duration.ZERO)
          .writableStackTraceEnabled(false)
          .build();

  @Override
  public long reservePermission(int permits) {
    return acquirePermission(permits) ? 0 : REFUSED;
  }

  @Override
  public boolean acquirePermission(int permits) {
    return bucket.tryTake(permits);
  }

  @Override
  public String getName() {
    return "checks";
  }

  @Override
  public RateLimiterConfig getRateLimiterConfig() {
    return CONFIG;
  }

  @Override
  public Map<String, String> getTags() {
    return Map.of();
  }

  // The operator uses none of the rest.

  @Override
  public void changeTimeoutDuration(Duration timeout) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void changeLimitForPeriod(int limit) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void drainPermissions() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Metrics getMetrics() {
    throw new UnsupportedOperationException();
  }

  @Override
  public EventPublisher getEventPublisher() {
    throw new UnsupportedOperationException();
  }
}
