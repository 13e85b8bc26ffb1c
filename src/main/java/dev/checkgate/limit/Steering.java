package dev.checkgate.limit;

/**
 * The arithmetic of the limit: every call nudges it towards a short queue at the validator. The
 * unit of time is the validator timeout.
 */
final class Steering {
  /** The share of its error that the limit makes up in one round trip. */
  private static final double GAIN = 0.25;

  /** The slots that a miss costs, from a validator that usually has none. */
  private static final double MISS_COST = 0.4;

  /** Grows a small limit more than a large one, so that gateways' shares even out. */
  private static final double FAIRNESS = 0.035;

  /** The slots that a limit gains in one timeout while no queue shows. */
  private static final double CREEP = 0.5;

  /** The most that a limit grows in one round trip, as a share of itself. */
  private static final double TOP_SPEED = 0.6;

  /** The slowest answers may take this long, whatever the baseline: more calls may bring more. */
  private static final double COMFORTABLE = 0.92;

  /** With fewer calls in flight, misses are taken for loss until answers stop altogether. */
  static final int HANDFUL = 5;

  private final Baseline baseline;

  /** The last sixth of a round trip, or the last few answers. */
  private Sample recent = new Sample();

  /** The calls in flight at which the validator was last full. */
  private double fullAt;

  Steering(Baseline baseline) {
    this.baseline = baseline;
  }

  void add(Reading call) {
    recent.add(call, Math.max(7, recent.inFlight() / 6));
  }

  void forgetRecent() {
    recent = new Sample();
  }

  void assumeFullAt(double inFlight) {
    fullAt = inFlight;
  }

  boolean hasAnswers() {
    return recent.answers() >= 2;
  }

  /** By Little's law, the answers that come in one timeout. */
  double answerRate() {
    return recent.inFlight() / recent.latency();
  }

  /** The mean latency that the limit aims at. */
  double target() {
    if (!baseline.isKnown()) {
      return recent.latency();
    }
    double comfortable = COMFORTABLE - 2.5 * recent.spread() - 1.5 * extraMisses();
    return Math.max(usual().latency() + baseline.allowance(), comfortable);
  }

  /** The calls in flight that meet the target: behind a queue, latency is in step with them. */
  double fittingLoad() {
    double fit = target() / Math.max(recent.latency(), usual().latency());
    return Math.max(1, recent.inFlight() * Math.max(0.5, fit));
  }

  /** Whether there is enough load for a cut to be felt. */
  boolean hasLoad() {
    return recent.inFlight() >= HANDFUL;
  }

  /** Timeouts among answers as quick as ever are loss, which shedding would only add to. */
  boolean showsOverload() {
    double turnedAway = recent.turnedAway() - usual().turnedAway();
    boolean busy = turnedAway > 0.1 + 0.5 / Math.sqrt(recent.calls());
    boolean late = recent.missed() > 0.02 && recent.latency() > target() + 2 * error();
    return (late && hasLoad()) || (busy && recent.inFlight() >= 2 * HANDFUL);
  }

  /**
   * Returns the limit after one more call.
   *
   * @param held whether the call was sent while load was held below the limit
   */
  double nudge(double limit, Reading call, boolean held) {
    boolean queue = showsQueue(1.5);
    if (recent.answers() == 0 || (held && !queue)) {
      return limit; // Calls sent below the limit say nothing about room above it.
    }
    int load = call.inFlight();
    if (!held && showsQueue(2.25)) {
      fullAt = Math.max(recent.inFlight(), load);
    }
    fullAt = Math.min(fullAt, limit);
    double speed = queue ? 0 : searchSpeed(load);

    double target = target();
    // A timeout is as late as the answers around it, and a miss besides.
    double latency = call.answered() ? call.latency() : recent.latency();
    double surprise = (call.answered() ? 0 : 1) - usual().missed();
    double step =
        GAIN * (target - latency) / target
            - MISS_COST * surprise / (1 + 3 * usual().missed())
            + FAIRNESS / Math.sqrt(Math.max(8, load))
            + (queue ? 0 : speed + CREEP * recent.latency() / load);

    // A call speaks only for the load it was sent among, and the limit may have moved since.
    double next =
        step > 0
            ? Math.max(limit, Math.min(limit + step, mostAfter(call, speed, target)))
            : Math.min(limit, Math.max(limit + step, leastAfter(call, latency, target)));
    // Pulling an unused limit down to the load is a large step, and takes more proof.
    double proof = limit > 1.1 * load + 1 ? 1.5 : 0.6;
    boolean clearlyLate = recent.latency() > target + proof * error();
    return clearlyLate ? Math.min(next, fittingLoad() + 1) : next;
  }

  /** The further load is past the last full level with no queue, the more capacity has grown. */
  private double searchSpeed(int load) {
    double beyond = Math.max(0, Math.min(load, recent.inFlight()) - fullAt) / (fullAt + 4);
    return Math.min(TOP_SPEED, 0.7 * beyond);
  }

  private double mostAfter(Reading call, double speed, double target) {
    double room = 0.75 * (target - usual().latency()) / target;
    return baseline.isKnown() ? call.inFlight() * (1 + speed + room) + 1 : 0;
  }

  private double leastAfter(Reading call, double latency, double target) {
    // Refusals come back at once, and unchecked would empty the limit within a round trip.
    return call.turnedAway()
        ? 0.95 * recent.inFlight() - 1
        : call.inFlight() * Math.max(0.5, target / Math.max(call.latency(), latency));
  }

  /** Whether latency or misses are above the baseline by so many standard errors. */
  boolean showsQueue(double errors) {
    double missError = Math.sqrt((usual().missed() + 0.02) / recent.calls());
    return !baseline.isKnown()
        || recent.latency() > usual().latency() + baseline.allowance() / 2 + errors * error()
        || extraMisses() > 0.02 + errors * missError;
  }

  private double extraMisses() {
    return Math.max(0, recent.missed() - usual().missed());
  }

  /** The standard error of recent latency. A few lucky answers would understate their own. */
  private double error() {
    return Math.max(usual().spread(), recent.spread()) / Math.sqrt(Math.max(1, recent.answers()));
  }

  private Sample usual() {
    return baseline.usual();
  }
}
