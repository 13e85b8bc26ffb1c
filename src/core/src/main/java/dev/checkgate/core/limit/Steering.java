package dev.checkgate.core.limit;

import dev.checkgate.core.Health;

/**
 * Moves the limit with each call. By Little's law, the load that just fills the validator is the
 * latest load divided by its slowdown. The limit is that, and a short queue.
 */
final class Steering {
  // The latest calls are a share of a round trip, or so many answers if that is more.
  private static final double RECENT_ROUND_TRIPS = 0.25;
  private static final double RECENT_ANSWERS = 16;

  /** Timeouts are over once a run of answers would have had so many more of them. */
  private static final double SPARED = 5;

  /** Calls are well under this share of the queue that is aimed at. */
  private static final double WELL = 0.45;

  // The share of its error that the limit makes up in a round trip of at least so many calls.
  private static final double GAIN = 0.55;
  private static final double FEW_CALLS = 3;

  // The validator is plainly full so many standard errors over the aim. Each call then makes up a
  // share of the error.
  private static final double FULL_ERRORS = 0.8;
  private static final double FULL_GAIN = 0.25;

  // While calls are well, give or take so many standard errors, the limit also grows in each round
  // trip by a share of how far the load is past the knee. The most is lower while a better check
  // would suffer from an overshoot.
  private static final double WELL_ERRORS = 0.6;
  private static final double BOOST = 0.35;
  private static final double MOST_BOOST = 0.65;
  private static final double SLOW_START = 0.3;

  /** In a surge, answers that take this share longer show a queue. */
  private static final double OVERRUN = 0.05;

  /** The share by which the knee falls in a round trip of calls that are well. */
  private static final double EBB = 0.03;

  private final Baseline baseline;
  private Sample recent = new Sample();
  private double spared;
  private boolean well;
  private double boost;

  /** The load at which the validator was last full. */
  private double knee;

  /** The highest load that was lately well. Passing trouble takes the limit no lower. */
  private double shown;

  private double shownAt = AdaptiveLimit.NEVER;

  Steering(Baseline baseline) {
    this.baseline = baseline;
  }

  /** Forgets the calls so far. */
  void restart(double newKnee) {
    recent = new Sample();
    knee = newKnee;
    shown = 0;
    boost = 0;
    well = false;
  }

  /** Past this load, the limit will grow quickly. */
  void setKnee(double load) {
    knee = load;
  }

  /**
   * @param hold for how many seconds a load that was well stays shown
   */
  void add(Ticket call, Health health, double latency, double now, double hold) {
    recent.fadeTo(recentAnswers(RECENT_ROUND_TRIPS));
    recent.add(call, health, latency);
    spared =
        health == Health.HEALTHY ? spared + recent.timedOut() - baseline.usual().timedOut() : 0;
    if (spared > SPARED) {
      recent.forgetMisses();
    }
    well = isInformed() && !exceeds(WELL, 0);
    shown = now - shownAt < hold ? shown : 0;
    if (well && recent.load() >= shown) {
      shown = recent.load();
      shownAt = now;
    }
  }

  /** Returns the limit after the call that was last added. */
  double steer(double limit, Ticket call, Health health, boolean outranked) {
    boolean full = isFull();
    double ebb = full ? knee - fullLoad() : well ? EBB * knee : 0;
    knee = Math.max(full ? fullLoad() : 0, knee - ebb / recentAnswers(1));

    // The call's own load is news sooner than the mean, but one call alone is not believed far.
    double load = Math.min(call.level, 2 * recent.load()) / Math.max(1, baseline.slowdown(recent));
    double past = exceeds(WELL, WELL_ERRORS) ? 0 : Math.max(0, load - knee) / (knee + FEW_CALLS);
    boost = Math.min(outranked ? SLOW_START : MOST_BOOST, BOOST * past);

    double next = Math.max(fit(), Math.min(limit, well || isGrowing() ? limit : shown));
    return limit
        + (next - limit) * (full ? FULL_GAIN : GAIN / Math.max(FEW_CALLS, recent.load()))
        + (health == Health.HEALTHY ? boost * Math.min(1, limit) : 0);
  }

  Sample recent() {
    return recent;
  }

  boolean isInformed() {
    return baseline.isKnown() && recent.hasAnswers();
  }

  boolean isWell() {
    return well;
  }

  boolean isFull() {
    return isInformed() && exceeds(1, FULL_ERRORS);
  }

  /**
   * Whether answers are slower or overdue, and more is in flight than could be answered in time.
   */
  boolean isOverrunBy(int load, boolean overdue) {
    return isInformed()
        && (overdue || baseline.isSlower(recent, OVERRUN))
        && load * baseline.permitTime() > safeLoad() * recent.budget();
  }

  /** Whether the load is far past the knee, and still no queue shows. */
  boolean isGrowing() {
    return boost > SLOW_START / 2;
  }

  double knee() {
    return knee;
  }

  double queue() {
    return isInformed() ? baseline.queue(recent) : 0;
  }

  double safeLoad() {
    return Math.max(fit(), shown);
  }

  /** The load that meets the aim. */
  private double fit() {
    return fullLoad() * (1 + queue());
  }

  /** The same by the answers alone, for when the calls after them have all timed out. */
  double fitOfAnswers() {
    return recent.load()
        * Math.min(1, baseline.usual().latency() / recent.latency())
        * (1 + queue());
  }

  private double fullLoad() {
    return recent.load() / baseline.slowdown(recent);
  }

  /** Whether the slowdown is over this share of the queue by so many standard errors. */
  private boolean exceeds(double share, double errors) {
    double chance = errors == 0 ? 0 : errors * recent.error(baseline.usual());
    return baseline.slowdown(recent) > 1 + share * queue() + chance;
  }

  private double recentAnswers(double roundTrips) {
    return Math.max(RECENT_ANSWERS, roundTrips * recent.load());
  }
}
