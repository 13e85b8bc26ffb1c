package dev.checkgate.quota;

import io.github.resilience4j.ratelimiter.RateLimiter;
import java.util.regex.Pattern;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** This instance's part in a rate limit that the fleet shares. It never waits for Redis. */
public final class FleetQuota implements AutoCloseable {
  /** Stricter than Lettuce, whose errors quote the URL and may take a password for a host. */
  private static final Pattern URL =
      Pattern.compile(
          """
          rediss?://
          ( ([\\w\\-.~!$&'()*+,;=:] | %\\p{XDigit}{2})++ @ )?
          ( \\w[\\w.\\-]* | \\[[\\p{XDigit}:.]+\\] )
          ( :[1-9]\\d{0,4} )?
          ( /\\d{0,5} )?
          """,
          Pattern.COMMENTS);

  private final RedisLedger ledger;
  private final Scheduler thread;
  private final Restocker restocker;
  private final Disposable ticks;

  /**
   * Starts at once, whether or not Redis is there.
   *
   * @throws IllegalArgumentException if the URL is malformed; the message does not quote it
   */
  public FleetQuota(String redisUrl, int perSecond, int instances) {
    ledger = open(redisUrl, perSecond);
    // Not an event loop: opening a connection reads files.
    thread = Schedulers.newBoundedElastic(1, 16, "boundedElastic-quota", 60, true);
    restocker = new Restocker(perSecond, instances, ledger, thread);
    ticks = restocker.start();
  }

  private static RedisLedger open(String url, int perSecond) {
    var malformed =
        new IllegalArgumentException(
            "must be redis://[user:password@]host[:port][/database], or rediss:// for TLS, with"
                + " the password percent-encoded");
    if (!URL.matcher(url).matches()) {
      throw malformed;
    }
    try {
      return new RedisLedger(url, perSecond);
    } catch (IllegalArgumentException quotesTheUrl) {
      throw malformed;
    }
  }

  /** The limiter that the quota feeds. */
  public RateLimiter limiter() {
    return restocker.stock();
  }

  /** False while the instance keeps to its own share. */
  public boolean isShared() {
    return restocker.isShared();
  }

  @Override
  public void close() {
    ticks.dispose();
    // First, so that the connection's end is not reported as an outage.
    thread.dispose();
    ledger.close();
  }
}
