package dev.checkgate.core.limit;

import dev.checkgate.core.Health;

/** Lets every call nudge the limit towards the target latency. */
final class Steering {
  /** A cut stops at this share of the load until a window has shown that it helps. */
  static final double DEEPEST_CUT = 0.65;

  // Recent calls are a share of a round trip, or so many answers if that is more.
  private static final double RECENT_ROUND_TRIPS = 0.19;
  private static final double RECENT_ANSWERS = 6.5;

  /** The share of its error that the limit makes up in one round trip. */
  private static final double GAIN = 0.37;

  // The permits that a miss costs, and how steeply that falls with the usual share of misses.
  private static final double MISS_COST = 0.32;
  private static final double MISS_DISCOUNT = 3.8;

  // The permits that every gateway gains in a round trip, which evens out their shares. Under the
  // given load it gains fewer, because one permit is then a large step.
  private static final double FAIRNESS = 0.24;
  private static final double SMALL_LOAD = 16;

  // Once latency is over the target by so many standard errors, the limit drops to the fitting load
  // plus some slack. That grows slower than load, so that a small share is cut less.
  private static final double DROP_ERRORS = 0.22;
  private static final double LEAST_SLACK = 1;
  private static final double SLACK = 1.8;

  // A queue shows at a share of the one aimed at. By so many standard errors more it is likely, or
  // it is sure.
  private static final double QUEUE_SHOWS = 0.45;
  private static final double LIKELY = 1;
  private static final double SURE = 2.6;

  // While no queue shows, the limit gains so many permits a second for each second of that, up to a
  // most. A try that fails is thus not repeated at once.
  private static final double CREEP = 0.5;
  private static final double MOST_CREEP = 1.2;

  // Past the full load it also grows by up to a share in each round trip. Being so many permits
  // past a tiny load is no strong sign yet.
  private static final double TOP_SPEED = 0.7;
  private static final double FEW_PERMITS = 2;

  /** How far {@link #fullLoad} follows the load in a round trip, so that a search runs out. */
  private static final double FOLLOW = 0.16;

  private final Baseline baseline;
  private Sample recent = new Sample();
  private double creep;

  /** The load at which the validator was last full. */
  private double fullLoad;

  Steering(Baseline baseline) {
    this.baseline = baseline;
  }

  Sample recent() {
    return recent;
  }

  double fullLoad() {
    return fullLoad;
  }

  void setFullLoad(double load) {
    fullLoad = load;
  }

  void add(Ticket call, Health health, double latency) {
    recent.fadeTo(Math.max(RECENT_ANSWERS, RECENT_ROUND_TRIPS * recent.load()));
    recent.add(call, health, latency);
  }

  void forgetCalls() {
    recent = new Sample();
  }

  boolean isInformed() {
    return baseline.isKnown() && recent.hasAnswers();
  }

  double target() {
    return baseline.target(recent.budget());
  }

  /** The load that meets the target: behind a queue, the time that permits are held follows it. */
  double fittingLoad() {
    if (!isInformed()) {
      return recent.hasAnswers() ? recent.load() : Double.POSITIVE_INFINITY;
    }
    Sample usual = baseline.usual();
    double held = Math.max(recent.latency(), usual.latency()) + usual.waste();
    return recent.load() * (target() + usual.waste()) / held;
  }

  /** Returns the limit after one more call. */
  double nudge(double limit, Ticket call, Health health, double took) {
    boolean answered = health == Health.HEALTHY;
    double usualMisses = baseline.usual().missed();
    double next =
        limit
            + GAIN * (1 - (answered ? took : recent.latency()) / target())
            - MISS_COST * ((answered ? 0 : 1) - usualMisses) / (1 + MISS_DISCOUNT * usualMisses)
            + FAIRNESS / Math.max(SMALL_LOAD, call.load)
            + search(limit, call.load);
    if (recent.latency() > target() + DROP_ERRORS * error()) {
      double affordable = baseline.affordableQueue(recent.budget()) / target();
      double slack = LEAST_SLACK + SLACK * affordable * Math.sqrt(call.load);
      next = Math.min(next, fittingLoad() + slack);
    }
    return Math.max(next, Math.min(limit, DEEPEST_CUT * baseline.heavyLoad()));
  }

  boolean showsQueue() {
    return showsQueue(LIKELY);
  }

  /** Whether latency or misses are above the baseline by so many standard errors. */
  private boolean showsQueue(double errors) {
    Sample usual = baseline.usual();
    double queue = Math.min(baseline.affordableQueue(recent.budget()), target() - usual.latency());
    double misses = usual.missed() + Sample.FEW_MISSES;
    return recent.latency() > usual.latency() + QUEUE_SHOWS * queue + errors * error()
        || recent.missed() > misses + errors * Math.sqrt(misses / recent.calls());
  }

  /** The further load is past the last full level with no queue, the more capacity has grown. */
  private double search(double limit, int load) {
    fullLoad = Math.min(limit, showsQueue(SURE) ? Math.max(recent.load(), load) : fullLoad);
    fullLoad += FOLLOW * Math.max(0, 1 - fullLoad / load);
    if (showsQueue()) {
      creep = 0;
      return 0;
    }
    double secondsPerCall = recent.latency() / load;
    creep = Math.min(MOST_CREEP, creep + CREEP * secondsPerCall);
    double past = Math.max(0, Math.min(load, recent.load()) - fullLoad) / (fullLoad + FEW_PERMITS);
    return creep * secondsPerCall + TOP_SPEED * Math.min(1, past);
  }

  /** The standard error of recent latency. A few lucky answers would understate their own. */
  private double error() {
    double spread = Math.max(baseline.usual().spread(), recent.spread());
    return spread / Math.sqrt(Math.max(1, recent.answers()));
  }
}
