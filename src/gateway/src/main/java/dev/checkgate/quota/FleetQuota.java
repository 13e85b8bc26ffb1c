package dev.checkgate.quota;

import dev.checkgate.core.guard.TokenBucket;

/** This instance's part in one rate limit that the fleet shares. It never waits for Redis. */
public interface FleetQuota extends AutoCloseable {
  /** The limiter that the quota feeds. */
  TokenBucket limiter();

  /** False while the instance keeps to its own share. */
  boolean isShared();

  /** Stops the refills, and closes the connection to Redis. */
  @Override
  void close();
}
