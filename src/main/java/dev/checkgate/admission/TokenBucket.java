package dev.checkgate.admission;

import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.internal.AtomicRateLimiter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Resilience4j's limiter as a token bucket. The library counts in fixed windows, which refuse
 * checks that arrive together. Here its clock stands still, and moves on by one window for each
 * {@link #add}.
 */
public class TokenBucket extends AtomicRateLimiter {
  private static final RateLimiterConfig CONFIG =
      RateLimiterConfig.custom()
          .limitForPeriod(1)
          .limitRefreshPeriod(Duration.ofNanos(1))
          .timeoutDuration(Duration.ZERO)
          .writableStackTraceEnabled(false)
          .build();

  private static final double RESERVE = 0.6;

  private final AtomicLong window;
  private final int reserve;
  private int held;
  private int requests;

  /** The permits that are kept from the last in rank, on a route that ranks its checks. */
  public static int reserveFor(int burst) {
    return (int) Math.min(burst - 1, Math.ceil(RESERVE * burst));
  }

  /** A bucket that only {@link #add} refills. */
  public TokenBucket(int permits, int reserve) {
    this(permits, reserve, new AtomicLong());
  }

  private TokenBucket(int permits, int reserve, AtomicLong window) {
    super("checks", RateLimiterConfig.from(CONFIG).limitForPeriod(permits).build(), window::get);
    this.window = window;
    this.reserve = reserve;
    this.held = permits;
  }

  /** A bucket that starts full, and that time refills. */
  public static TokenBucket refilling(int perSecond, int burst, LongSupplier nanoClock) {
    return new TokenBucket(burst, reserveFor(burst)) {
      private long refilledAt = nanoClock.getAsLong();
      private double due;

      @Override
      void refillFor(int wanted) {
        long now = nanoClock.getAsLong();
        due = Math.min(burst - held(), due + (now - refilledAt) / 1e9 * perSecond);
        refilledAt = now;
        // What is due counts against the burst, so it can wait until the bucket has run out.
        if (held() < wanted) {
          due -= add((int) due, burst);
        }
      }
    };
  }

  // The limiter parks a thread that loses a race, so the loops take turns.
  @Override
  public synchronized long reservePermission(int permits) {
    refillFor(permits);
    requests += permits;
    long wait = super.reservePermission(permits);
    held -= wait == 0 ? permits : 0;
    return wait;
  }

  /** Whether it has a permit beyond this share of its reserve. A no counts as a request. */
  synchronized boolean hasMoreThan(double share) {
    int kept = (int) Math.ceil(share * reserve);
    refillFor(kept + 1);
    requests += held > kept ? 0 : 1;
    return held > kept;
  }

  /** Called under the lock, before permits are looked for. */
  void refillFor(int wanted) {}

  /** Adds permits, keeps no more than {@code most}, and returns how many more it now holds. */
  public synchronized int add(int permits, int most) {

    int before = held;
    held = (int) Math.min((long) before + permits, most);
    if (held != before) {
      changeLimitForPeriod(held);
      window.incrementAndGet();
    }
    return Math.max(0, held - before);
  }

  public synchronized int held() {
    return held;
  }

  /** How many permits were asked for since the last call, whether or not they were given. */
  public synchronized int takeRequests() {
    int count = requests;
    requests = 0;
    return count;
  }
}
