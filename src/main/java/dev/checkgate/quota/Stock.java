package dev.checkgate.quota;

import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.internal.AtomicRateLimiter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The permits that this instance holds: a Resilience4j limiter that time does not refill. Its clock
 * stands still, and moves on by one period for each {@link #add}.
 */
final class Stock extends AtomicRateLimiter {
  private static final RateLimiterConfig CONFIG =
      RateLimiterConfig.custom()
          .limitForPeriod(1)
          .limitRefreshPeriod(Duration.ofNanos(1))
          .timeoutDuration(Duration.ZERO)
          .writableStackTraceEnabled(false)
          .build();

  private final AtomicLong clock;
  private int arrivals;

  Stock(int permits) {
    this(permits, new AtomicLong());
  }

  private Stock(int permits, AtomicLong clock) {
    super("checks", RateLimiterConfig.from(CONFIG).limitForPeriod(permits).build(), clock::get);
    this.clock = clock;
  }

  // The limiter parks a thread that loses a race, so the loops take turns.
  @Override
  public synchronized long reservePermission(int permits) {
    arrivals += permits;
    return super.reservePermission(permits);
  }

  /** Adds permits, keeps no more than {@code most}, and returns how many more it now holds. */
  synchronized int add(int permits, int most) {
    int before = held();
    int after = (int) Math.min((long) before + permits, most);
    if (after != before) {
      changeLimitForPeriod(after);
      clock.incrementAndGet();
    }
    return Math.max(0, after - before);
  }

  synchronized int held() {
    return getMetrics().getAvailablePermissions();
  }

  /** The checks that asked for a permit since the last call, whether or not they got one. */
  synchronized int takeArrivals() {
    int count = arrivals;
    arrivals = 0;
    return count;
  }
}
