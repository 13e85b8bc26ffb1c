package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * How long a validator has been seen to keep an idle connection open. Half of that is taken as
 * safe, because some servers look for idle connections only now and then. The event loops share it.
 */
final class IdleTolerance {
  /** No connection is watched for longer. */
  static final long LONGEST_WATCH = SECONDS.toNanos(60);

  /** Instances behind one address may differ, so an early close outweighs others for this long. */
  private static final long CLOSE_COUNTS = MINUTES.toNanos(10);

  // Servers wait for a first request by another timer than for the next.
  private volatile long unused;
  private volatile long used;
  private long closedAfter = Long.MAX_VALUE;
  private long closedAt;

  long safeNanos(ConnectionHistory connection) {
    return (connection.calls == 0 ? unused : used) / 2;
  }

  synchronized void stillOpen(ConnectionHistory connection, long now) {
    long idle = Math.min(now - connection.idleSince, ceiling(now));
    if (connection.calls == 0) {
      unused = Math.max(unused, idle);
    } else {
      used = Math.max(used, idle);
    }
  }

  synchronized void closedAfter(long idleNanos, long now) {
    closedAfter = Math.min(idleNanos, ceiling(now));
    closedAt = idleNanos <= closedAfter ? now : closedAt;
    unused = Math.min(unused, closedAfter);
    used = Math.min(used, closedAfter);
  }

  private long ceiling(long now) {
    return now - closedAt < CLOSE_COUNTS ? closedAfter : Long.MAX_VALUE;
  }
}
