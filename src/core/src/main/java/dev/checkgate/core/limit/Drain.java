package dev.checkgate.core.limit;

import static dev.checkgate.core.limit.AdaptiveLimit.NEVER;

import java.util.function.DoubleSupplier;

/**
 * Answers have stopped, so only a trickle is sent. The cause may be a backlog, which then clears,
 * or a hang, which is for the breaker.
 */
final class Drain {
  // In timeouts: the work in flight that is a surge, how soon a second stall is a relapse, and how
  // long a drain lasts before a breaker may open.
  private static final double SURGE = 1.8;
  private static final double RELAPSE = 8;
  private static final double HANG_TIME = 1.3;
  private static final double BACKLOG_TIME = 20;

  // The share of the limit that is let through.
  private static final double LEAST_SHARE = 0.08;
  private static final double MOST_SHARE = 0.35;

  // A breaker needs so many calls at a time to see a hang promptly.  They are let in one by one, so
  // as not to add to a backlog.
  private static final double BREAKER_CALLS = 8;
  private static final double BREAKER_CALLS_PER_TIMEOUT = 4;

  /** The last answers had queued if they used this share of the usual spare time. */
  private static final double QUEUED = 0.025;

  // If capacity is unknown, the limit resumes a little above the last load that was answered, or
  // at a share of the load that stalled.
  private static final double HEADROOM = 1.2;
  private static final double SPARE_PERMITS = 3;
  private static final double SHARE_OF_STALLED = 0.35;

  private final Baseline baseline;
  private final Steering steering;
  private final DoubleSupplier timeout;
  private double beganAt = NEVER;
  private double endedAt = NEVER;
  private boolean relapse;
  private boolean backlog;

  Drain(Baseline baseline, Steering steering, DoubleSupplier timeout) {
    this.baseline = baseline;
    this.steering = steering;
    this.timeout = timeout;
  }

  /** Whether more is in flight than a hang or a slowdown could pile up at the usual rate. */
  boolean isSurge(int load) {
    Sample usual = baseline.usual();
    return baseline.isKnown()
        && load * usual.latency() / usual.load() > SURGE * timeout.getAsDouble();
  }

  void begin(double now, int load) {
    beganAt = now;
    relapse = now - endedAt < RELAPSE * timeout.getAsDouble();
    backlog = relapse || isSurge(load);
  }

  void end(double now) {
    endedAt = now;
  }

  /** The last answers measure capacity only if the validator was full when it gave them. */
  double limitToResumeAt(double limit, int load) {
    Sample last = steering.recent();
    double usual = baseline.usual().latency();
    boolean queued = last.latency() - usual > QUEUED * (timeout.getAsDouble() - usual);
    boolean full = last.hasSpread() && (relapse || (backlog && queued));
    double guess =
        Math.max(HEADROOM * last.load() + SPARE_PERMITS, SHARE_OF_STALLED * Math.min(limit, load));
    return Math.min(limit, full ? steering.fittingLoad() : guess);
  }

  double share(double limit, double now) {
    double calls =
        Math.min(
            BREAKER_CALLS, BREAKER_CALLS_PER_TIMEOUT * (now - beganAt) / timeout.getAsDouble());
    // In a hang, the breaker's trials must leave permits over, or it could refuse no check.
    double most = isExhausted(now) ? BREAKER_CALLS : MOST_SHARE;
    return Math.max(LEAST_SHARE, Math.min(most, calls / limit));
  }

  boolean beganBefore(Ticket call) {
    return call.sentAt >= beganAt;
  }

  boolean isForBacklog() {
    return backlog;
  }

  /** Whether a backlog would have cleared by now. */
  boolean isExhausted(double now) {
    return now - beganAt > (backlog ? BACKLOG_TIME : HANG_TIME) * timeout.getAsDouble();
  }
}
