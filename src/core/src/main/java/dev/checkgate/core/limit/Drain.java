package dev.checkgate.core.limit;

/**
 * Answers have stopped, so only a trickle is sent. The cause may be a backlog, which then clears,
 * or a pause, which ends by itself, or a hang, which is for the breaker.
 *
 * @param backlog whether anything points to a backlog
 * @param doubtful whether there were too few calls to tell
 * @param fit the load that the last answers called for
 * @param most the most that the limit may resume at
 * @param lastLoad the load of the last answers; zero if load is surely to blame
 * @param showedAfter the seconds that the stall took to show
 */
record Drain(
    double beganAt,
    boolean backlog,
    boolean doubtful,
    double fit,
    double most,
    double lastLoad,
    double showedAfter) {
  /** The trickle starts as this share of the fitting load. */
  static final double TRICKLE = 0.25;

  /** It halves in so many timeouts, because the fitting load may be far out. */
  private static final double HALVING = 5;

  /** A backlog may take so many times longer to clear than its stall took to show. */
  private static final double BACKLOG = 12;

  /** An open breaker's trial must leave permits over, or the breaker could refuse no check. */
  private static final double BREAKER_CALLS = 8;

  /** A short stall says little, so the fitting load weighs as so many round trips of it. */
  private static final double PRIOR = 2;

  /** The limit resumes at no less than this share of the most. */
  private static final double LEAST_RESUMED = 0.2;

  /** Whether a backlog would have cleared by now. */
  boolean isExhausted(double now) {
    return now - beganAt >= (backlog ? BACKLOG : 1) * showedAfter;
  }

  /**
   * @param reachesValidator whether the last call did, and so could add to a backlog
   */
  double allowed(double now, double timeout, boolean reachesValidator) {
    double trickle = fit * TRICKLE / (1 + (now - beganAt) / timeout / HALVING);
    return Math.max(
        trickle, isExhausted(now) && !reachesValidator ? BREAKER_CALLS : AdaptiveLimit.LEAST);
  }

  /**
   * The validator has worked off so many calls in so many round trips, which shows its capacity.
   */
  double resumeAt(double calls, double roundTrips) {
    double served = (calls + PRIOR * fit) / (roundTrips + PRIOR);
    return Math.min(most, Math.max(LEAST_RESUMED * most, served));
  }
}
