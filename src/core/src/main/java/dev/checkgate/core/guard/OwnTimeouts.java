package dev.checkgate.core.guard;

import dev.checkgate.core.Health;

/**
 * Tells one caller's hanging checks from an overload. Under overload, calls time out whoever sent
 * them. If one caller's all do while others' later calls are answered, a lower limit would cure
 * nothing. Times are in seconds. Not thread-safe.
 */
final class OwnTimeouts {
  private static final int RUN = 8;

  /** An answer stops being evidence after so many timeouts' time. */
  private static final double MEMORY = 4;

  /** One caller's timeouts since its last answer. */
  static final class Run {
    private long length;
    private double reachedAt;
  }

  private double lastAnsweredSentAt = Double.NEGATIVE_INFINITY;

  /**
   * Notes a call's end, and returns whether it was a timeout that its caller alone is to blame for.
   */
  boolean isOwn(Run run, Health health, double sentAt, double held) {
    if (health == Health.HEALTHY) {
      run.length = 0;
      lastAnsweredSentAt = Math.max(lastAnsweredSentAt, sentAt);
    }
    if (health != Health.TIMED_OUT) {
      return false;
    }
    if (++run.length == RUN) {
      run.reachedAt = sentAt;
    }
    return run.length > RUN && lastAnsweredSentAt > Math.max(run.reachedAt, sentAt - MEMORY * held);
  }
}
