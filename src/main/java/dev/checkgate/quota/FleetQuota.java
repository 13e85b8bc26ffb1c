package dev.checkgate.quota;

import io.github.resilience4j.ratelimiter.RateLimiter;

/** This instance's part in one rate limit that the fleet shares. It never waits for Redis. */
public interface FleetQuota {
  /** The limiter that the quota feeds. */
  RateLimiter limiter();

  /** False while the instance keeps to its own share. */
  boolean isShared();
}
