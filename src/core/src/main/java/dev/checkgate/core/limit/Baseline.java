package dev.checkgate.core.limit;

/**
 * How the validator answers when nothing queues, with any slowness or loss that it has at every
 * load, and the latency to aim at. A better window is believed at once. A worse one is believed
 * only if it does no harm, or if less load does not cure it.
 */
final class Baseline {
  enum Finding {
    NOTHING,
    /** The baseline or the target has moved, so another probe should follow. */
    MOVED,
    /** Calls miss in a way that load may explain. */
    HARM,
    /** The validator has become worse at any load, so the cuts were of no use. */
    NOT_LOAD
  }

  /** Counted in windows, so that a gateway with a small share keeps up with the others. */
  private static final double REMEMBERED_WINDOWS = 2;

  /** A first window with a greater share of misses may be an overload already. */
  private static final double FIRST_MISSES = 0.5;

  // A short queue adds a share to a call's time, if a share of the slowest answers' spare time
  // covers it. If they have none, it still adds a share of the latency or of its spread, in which
  // a shorter queue would not show.
  private static final double SHORT_QUEUE = 0.26;
  private static final double SHARE_OF_SPARE = 0.34;
  private static final double LEAST_QUEUE = 0.033;
  private static final double LEAST_OF_SPREAD = 0.12;

  // Harm takes so many calls at a time. It is a share more rejections by so many standard errors,
  // or misses behind so many affordable queues.
  private static final double HARM_LOAD = 5;
  private static final double HARM_REJECTIONS = 0.05;
  private static final double HARM_ERRORS = 2;
  private static final double HARM_QUEUES = 2.4;

  // A probe lets through at most a share of the limit, and cuts enough for so many short queues.
  private static final double PROBE_SHARE = 0.85;
  private static final double PROBE_QUEUES = 1.48;

  /** A probe's share of rejections is judged once it has so many. */
  private static final double PROBE_REJECTIONS = 8;

  // Load must differ by these factors before its effect is judged.
  private static final double LIGHTER = 0.75;
  private static final double HEAVIER = 1.05;

  /** A smaller cut counts as this one, or dividing by it would only magnify noise. */
  private static final double LEAST_CUT = 0.1;

  /** Under this load, calls go one at a time, and load cannot be lighter. */
  private static final double ALONE = 1.2;

  // A cut has failed if it cured less than a share of what it could, by so many standard errors.
  private static final double UNCURED = 0.78;
  private static final double UNCURED_ERRORS = 0.55;

  /** With this share of timeouts, a backlog of abandoned calls can outlast a cut. */
  private static final double SWAMPED = 0.8;

  /** More load is worth it while 100% more would buy this share more answers. */
  private static final double WORTH = 0.03;

  // One probe moves the target by at most a factor, and uses at most a share of the slowest
  // answer's spare time. A move by the last share calls for another probe.
  private static final double STEP = 1.45;
  private static final double STEP_OF_SPARE = 0.5;
  private static final double LARGE_STEP = 0.06;

  private Sample usual = new Sample();

  /** The window that lighter ones are compared with. */
  private Sample heavy = new Sample();

  /** The latency up to which probes have shown that more load buys more answers. */
  private double worthwhile;

  Sample usual() {
    return usual;
  }

  boolean isKnown() {
    return usual.hasAnswers();
  }

  double heavyLoad() {
    return heavy.load();
  }

  void forgetCalls() {
    heavy = new Sample();
  }

  double target(double budget) {
    return Math.max(worthwhile, usual.latency() + shortQueue(budget));
  }

  void resetTarget() {
    worthwhile = 0;
  }

  double affordableQueue(double budget) {
    double least = Math.max(LEAST_QUEUE * usual.latency(), LEAST_OF_SPREAD * usual.spread());
    return Math.max(least, SHARE_OF_SPARE * (budget - usual.tail()));
  }

  double probeShare(double budget) {
    double queue = shortQueue(budget);
    return Math.min(PROBE_SHARE, 1 - PROBE_QUEUES * queue / (queue + usual.permitTime()));
  }

  Finding learn(Window window) {
    Sample seen = window.calls;
    if (!isKnown()) {
      usual.add(seen, 1);
      if (seen.rejections() > 0 || seen.missed() > FIRST_MISSES) {
        usual.forgetMisses();
      }
      return Finding.MOVED;
    }
    Finding found = seen.compare(usual) < 0 && adopt(seen) != 0 ? Finding.MOVED : Finding.NOTHING;
    Sample before = heavy;
    boolean steady = before.hasAnswers() && seen.compare(before) == 0;
    boolean lighter = window.probe || seen.load() < LIGHTER * before.load();
    boolean heavier = seen.load() > HEAVIER * before.load();
    if (!window.limited) {
      heavy = seen;
      if (isHarm(seen)) {
        return Finding.HARM;
      } else if (steady) {
        adopt(seen);
      }
    } else if (before.hasAnswers() && (lighter || (steady && seen.load() < ALONE))) {
      return judgeCut(window, found);
    } else if (!steady || heavier) {
      heavy = seen;
      if (steady && before.compare(usual) == 0) {
        adopt(before); // More load cost no more, so the lighter window met no queue.
      }
    }
    return found;
  }

  /** Rejections come at once, so a probe that does not lessen them can end before it sheds. */
  boolean learnRejections(Window probe) {
    double rejections = probe.calls.rejections();
    boolean uncured =
        rejections >= PROBE_REJECTIONS
            && rejections / probe.sent > PROBE_SHARE * heavy.rejected()
            && rejectsMore(heavy, 0);
    if (uncured) {
      adopt(heavy);
    }
    return uncured;
  }

  /** Behind a queue, cost falls in step with load, and {@code cured} is 1. Without one it is 0. */
  private Finding judgeCut(Window window, Finding soFar) {
    Sample light = window.calls;
    double cut = Math.max(LEAST_CUT, Math.log(heavy.load() / light.load()));
    double cured = Math.log(heavy.cost() / light.cost()) / cut;
    double error = light.costError(heavy) / cut;
    double excess = Math.max(heavy.cost() / usual.cost(), heavy.latency() / usual.latency());
    double curable = Math.min(1, Math.log(excess) / cut);
    boolean uncured =
        light.timedOut() < SWAMPED && Math.abs(cured) + UNCURED_ERRORS * error < UNCURED * curable;

    Finding found = window.probe && moveTarget(1 - cured, error) ? Finding.MOVED : soFar;
    if (uncured || (light.load() < ALONE && light.compare(heavy) == 0)) {
      found = adopt(light) > 0 ? Finding.NOT_LOAD : found;
    } else if (light.compare(usual) == 0) {
      adopt(light);
    } else if (window.probe
        && light.latency() <= Math.max(heavy.latency(), target(light.budget()))) {
      // Load is about to return, so the heavy window still stands, unless less load was slower.
      return found;
    }
    heavy = light;
    return found;
  }

  /** Raises the target if a probe lost answers, and lowers it if not. Returns whether by much. */
  private boolean moveTarget(double lost, double error) {
    double before = target(heavy.budget());
    double sure = Math.max(-1, Math.min(1, (lost - WORTH) / (error + WORTH)));
    double safe = heavy.latency() + STEP_OF_SPARE * heavy.spareTime();
    worthwhile = Math.min(before * Math.pow(STEP, sure), safe);
    return Math.abs(target(heavy.budget()) / before - 1) > LARGE_STEP;
  }

  /** Refines the baseline, or replaces it if the sample differs. Returns how they compared. */
  private int adopt(Sample seen) {
    int verdict = seen.compare(usual);
    usual = verdict == 0 ? usual : new Sample();
    usual.fadeTo(REMEMBERED_WINDOWS * seen.answers());
    usual.add(seen, 1);
    return verdict;
  }

  private double shortQueue(double budget) {
    return Math.min(SHORT_QUEUE * usual.permitTime(), affordableQueue(budget));
  }

  /** Timeouts among answers as quick as ever are loss, which shedding would only add to. */
  private boolean isHarm(Sample seen) {
    double queue = HARM_QUEUES * affordableQueue(seen.budget()) + seen.latencyError(usual);
    boolean slower = seen.latency() > usual.latency() + queue;
    return seen.load() >= HARM_LOAD
        && (rejectsMore(seen, HARM_ERRORS) || (seen.hasMisses() && slower));
  }

  private boolean rejectsMore(Sample seen, double errors) {
    return seen.rejected() > usual.rejected() + HARM_REJECTIONS + errors * seen.missError(usual);
  }
}
