package dev.checkgate.io;

/**
 * How long a loaded event loop leaves between two polls. Waking for each packet costs more than
 * handling several together. A check meets two polls, and on average waits half an interval for
 * each. Used on its own loop only.
 */
final class PollPace {
  private static final double SHARE_OF_SLA = 0.01;

  /** More would slow callers who wait for one quick answer before they send the next check. */
  private static final double SHARE_OF_CHECK = 0.1;

  /** Longer would save little more. */
  private static final double LONGEST_NANOS = 3e6;

  private static final double LEAST_CHECKS = 1.25;
  private static final double WEIGHT = 1.0 / 64;

  /** After so many intervals without a check, the load has gone. */
  private static final int LULL = 16;

  private double slaNanos = Long.MAX_VALUE;
  private double checkNanos;
  private double gapNanos;
  private long endedAt;
  private long intervalNanos;

  void noteEnded(long tookNanos, long ownSlaNanos, long now) {
    // Among routes with different SLAs, this stays near the shortest.
    slaNanos =
        Math.min((double) ownSlaNanos, slaNanos + WEIGHT * WEIGHT * (ownSlaNanos - slaNanos));
    checkNanos += WEIGHT * (tookNanos - checkNanos);
    gapNanos += WEIGHT * (Math.min(ownSlaNanos, Math.abs(now - endedAt)) - gapNanos);
    endedAt = now;
    double interval =
        Math.min(LONGEST_NANOS, Math.min(SHARE_OF_SLA * slaNanos, SHARE_OF_CHECK * checkNanos));
    // With one check in an interval, there is nothing to handle together.
    intervalNanos = interval > LEAST_CHECKS * gapNanos ? (long) interval : 0;
  }

  long intervalNanos(long now) {
    return now - endedAt < LULL * intervalNanos ? intervalNanos : 0;
  }
}
