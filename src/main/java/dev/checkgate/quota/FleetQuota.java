package dev.checkgate.quota;

import io.github.resilience4j.ratelimiter.RateLimiter;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** This instance's part in a rate limit that the fleet shares. It never waits for Redis. */
public final class FleetQuota implements AutoCloseable {

  private final RedisBucket fleetBucket;
  private final Scheduler thread;
  private final Refiller refiller;
  private final Disposable ticks;

  /**
   * Starts at once, whether or not Redis is there.
   *
   * @throws IllegalArgumentException if the URL is malformed; the message does not quote it
   */
  public FleetQuota(String redisUrl, int perSecond, int burst, int instances) {
    fleetBucket = new RedisBucket(RedisUrl.parse(redisUrl), perSecond, burst);
    // Not an event loop: opening a connection reads files.
    thread = Schedulers.newBoundedElastic(1, 16, "boundedElastic-quota", 60, true);
    refiller = new Refiller(perSecond, burst, instances, fleetBucket, thread);
    ticks = refiller.start();
  }

  /** The limiter that the quota feeds. */
  public RateLimiter limiter() {
    return refiller.bucket();
  }

  /** False while the instance keeps to its own share. */
  public boolean isShared() {
    return refiller.isShared();
  }

  @Override
  public void close() {
    ticks.dispose();
    // First, so that the connection's end is not reported as an outage.
    thread.dispose();
    fleetBucket.close();
  }
}
