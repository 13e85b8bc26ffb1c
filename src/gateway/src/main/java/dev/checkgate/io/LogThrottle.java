package dev.checkgate.io;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Lets a fault that recurs with every check reach the log once in half a minute. */
public final class LogThrottle {
  private static final long QUIET_NANOS = Duration.ofSeconds(30).toNanos();

  private final AtomicLong quietUntil = new AtomicLong(Long.MIN_VALUE);

  public boolean isDue(long nowNanos) {
    long until = quietUntil.get();
    return nowNanos >= until && quietUntil.compareAndSet(until, nowNanos + QUIET_NANOS);
  }
}
