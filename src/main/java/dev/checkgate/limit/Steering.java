package dev.checkgate.limit;

import dev.checkgate.check.Health;

/** Lets every call nudge the limit towards the target latency. */
final class Steering {
  /** The share of its error that the limit makes up in one round trip. */
  private static final double GAIN = 0.2;

  /** The permits that a miss costs, from a validator that usually has none. */
  private static final double MISS_COST = 0.35;

  /** Grows a small limit more than a large one, so that gateways' shares even out. */
  private static final double FAIRNESS = 0.075;

  /** While no queue shows: the permits gained in a second, and the top growth in a round trip. */
  private static final double CREEP = 1.2;

  private static final double TOP_SPEED = 0.5;

  /** How far {@link #fullAt} follows the load in a round trip, so that a search runs out. */
  private static final double FOLLOW = 0.13;

  /** A cut stops at this share of the load until a window has shown that it helps. */
  static final double DEEPEST_CUT = 0.62;

  private final Baseline baseline;

  /** The last fifth of a round trip, or the last ten answers. */
  Sample recent = new Sample();

  /** The load at which the validator was last full. */
  double fullAt;

  Steering(Baseline baseline) {
    this.baseline = baseline;
  }

  void add(Ticket call, Health health, double latency) {
    recent.fadeTo(Math.max(10, recent.load() / 5));
    recent.add(call, health, latency);
  }

  /** The load that meets the target: behind a queue, the time that permits are held follows it. */
  double fittingLoad() {
    Sample usual = baseline.usual;
    double held = Math.max(recent.latency(), usual.latency()) + usual.waste();
    return recent.answers == 0 ? 0 : recent.load() * (target() + usual.waste()) / held;
  }

  /** Returns the limit after one more call. */
  double nudge(double limit, Ticket call, Health health, double took) {
    fullAt = Math.min(limit, showsQueue(3) ? Math.max(recent.load(), call.load) : fullAt);
    fullAt += FOLLOW * Math.max(0, 1 - fullAt / call.load);
    boolean answered = health == Health.HEALTHY;
    double usualMisses = baseline.usual.missed();
    double next =
        limit
            + GAIN * (1 - (answered ? took : recent.latency()) / target())
            - MISS_COST * ((answered ? 0 : 1) - usualMisses) / (1 + 2 * usualMisses)
            + FAIRNESS / Math.sqrt(Math.max(8, call.load))
            + (showsQueue() ? 0 : search(call));
    if (recent.latency() > target() + error() / 2) {
      next = Math.min(next, fittingLoad() + 1);
    }
    return Math.max(next, Math.min(limit, DEEPEST_CUT * baseline.heavy.load()));
  }

  boolean showsQueue() {
    return showsQueue(0.7);
  }

  /** Whether latency or misses are above the baseline by so many standard errors. */
  private boolean showsQueue(double errors) {
    Sample usual = baseline.usual;
    double queue = Math.min(baseline.affordableQueue(recent.budget()), target() - usual.latency());
    double missError = Math.sqrt((usual.missed() + Sample.FEW_MISSES) / recent.calls);
    return recent.latency() > usual.latency() + queue / 2 + errors * error()
        || recent.missed() > usual.missed() + Sample.FEW_MISSES + errors * missError;
  }

  /** The further load is past the last full level with no queue, the more capacity has grown. */
  private double search(Ticket call) {
    double beyond = Math.max(0, Math.min(call.load, recent.load()) - fullAt) / (fullAt + 2);
    return CREEP * recent.latency() / call.load + TOP_SPEED * Math.min(1, beyond);
  }

  private double target() {
    return baseline.isKnown() ? baseline.target(recent.budget()) : recent.latency();
  }

  /** The standard error of recent latency. A few lucky answers would understate their own. */
  private double error() {
    double spread = Math.max(baseline.usual.spread(), recent.spread());
    return spread / Math.sqrt(Math.max(1, recent.answers));
  }
}
