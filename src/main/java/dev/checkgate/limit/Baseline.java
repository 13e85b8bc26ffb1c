package dev.checkgate.limit;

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

  private static final int REMEMBERED_ANSWERS = 250;

  /** A short queue adds this share to a call's time, if the slowest answers can afford that. */
  private static final double SHORT_QUEUE = 0.3;

  /** Load must differ by these factors before its effect is judged. */
  private static final double LIGHTER = 0.75;

  private static final double HEAVIER = 1.07;

  /** More load is worth it while 100% more would buy this share more answers. */
  private static final double WORTH = 0.04;

  /** The most that one probe moves the target, as a factor. */
  private static final double STEP = 1.4;

  Sample usual = new Sample();

  /** The window that lighter ones are compared with, and those lighter ones. */
  Sample heavy = new Sample();

  private Sample light = new Sample();

  /** The latency up to which probes have shown that more load buys more answers. */
  double worthwhile;

  boolean isKnown() {
    return usual.answers > 0;
  }

  double target(double budget) {
    return Math.max(worthwhile, usual.latency() + shortQueue(budget));
  }

  double shortQueue(double budget) {
    return Math.min(SHORT_QUEUE * (usual.latency() + usual.waste()), affordableQueue(budget));
  }

  /** A third of the slowest answers' spare time, or a little if they have none. */
  double affordableQueue(double budget) {
    return Math.max(usual.latency() / 40, (budget - usual.tail()) / 3);
  }

  Finding learn(Window window) {
    Sample seen = window.calls;
    if (!isKnown()) {
      usual.add(seen, 1);
      // Many misses may be an overload already, and more so if answers crowd against the timeout.
      if (seen.rejections > 0 || seen.missed() > (seen.tail() > seen.safeTime() ? 0.2 : 0.45)) {
        usual.forgetMisses();
      }
      return Finding.MOVED;
    }
    Finding found = seen.compare(usual) < 0 && adopt(seen) != 0 ? Finding.MOVED : Finding.NOTHING;
    Sample before = heavy.answers > 0 ? heavy : seen;
    boolean steady = heavy.answers > 0 && seen.compare(before) == 0;
    double ratio = seen.load() / before.load();
    boolean lighter = window.probe || ratio < LIGHTER || (steady && isAlone(seen));
    if (window.limited && heavy.answers > 0 && lighter) {
      return compareLoads(window, found);
    }
    if (!steady || !window.limited || ratio > HEAVIER) {
      compareWith(seen);
    }
    if (!window.limited && isHarm(seen)) {
      return Finding.HARM;
    } else if (steady && !window.limited && (seen.missed() == 0 || !isSlower(seen))) {
      adopt(seen);
    } else if (steady && window.limited && ratio > HEAVIER && before.compare(usual) == 0) {
      adopt(before); // More load cost no more, so the lighter window met no queue.
    }
    return found;
  }

  /** Rejections come at once, so a probe that does not lessen them can end before it sheds. */
  boolean learnRejections(Window probe) {
    boolean uncured =
        probe.calls.rejections >= 10
            && probe.calls.rejections / probe.sent > 0.85 * heavy.rejected()
            && rejectsMore(heavy, 0);
    if (uncured) {
      adopt(heavy);
    }
    return uncured;
  }

  void compareWith(Sample seen) {
    heavy = seen;
    light = new Sample();
  }

  /** Behind a queue, cost falls in step with load, and {@code cured} is 1. Without one it is 0. */
  private Finding compareLoads(Window window, Finding soFar) {
    Sample seen = window.calls;
    light = light.answers > 0 && seen.compare(light) == 0 ? light : new Sample();
    light.add(seen, 1);
    double cut = Math.max(0.1, Math.log(heavy.load() / light.load()));
    double cured = Math.log(heavy.cost() / light.cost()) / cut;
    double error = light.costError(heavy) / cut;
    double excess = Math.max(heavy.cost() / usual.cost(), heavy.latency() / usual.latency());
    double curable = Math.min(1, Math.log(excess) / cut);

    Finding found = window.probe && moveTarget(1 - cured, error) ? Finding.MOVED : soFar;
    // When nearly all calls time out, a backlog of abandoned ones can outlast the cut.
    boolean drained = light.missed() - light.rejected() < 0.8;
    if ((drained && Math.abs(cured) + 0.7 * error < 0.75 * curable)
        || (isAlone(light) && light.compare(heavy) == 0)) {
      found = adopt(light) > 0 ? Finding.NOT_LOAD : found;
    } else if (seen.compare(usual) == 0) {
      adopt(seen);
    } else if (window.probe || Math.abs(cured) < 0.3 + 0.7 * error) {
      return found; // Too close to call, so more calls are gathered.
    }
    compareWith(light);
    return found;
  }

  /** Raises the target if a probe lost answers, and lowers it if not. Returns whether by much. */
  private boolean moveTarget(double lost, double error) {
    double before = target(heavy.budget());
    double sure = Math.max(-1, Math.min(1, (lost - WORTH) / (error + WORTH)));
    double safe = heavy.latency() + (heavy.safeTime() - heavy.slowest) / 2;
    worthwhile = Math.min(before * Math.pow(STEP, sure), safe);
    return Math.abs(target(heavy.budget()) / before - 1) > 2 * WORTH;
  }

  /** Refines the baseline, or replaces it if the sample differs. Returns how they compared. */
  private int adopt(Sample seen) {
    int verdict = seen.compare(usual);
    usual = verdict == 0 ? usual : new Sample();
    // The fewer calls in flight, the less they can queue, and the more they are believed.
    usual.fadeTo(Math.min(REMEMBERED_ANSWERS, seen.load() * seen.answers));
    usual.add(seen, 1);
    return verdict;
  }

  /** Timeouts among answers as quick as ever are loss, which shedding would only add to. */
  private boolean isHarm(Sample seen) {
    return seen.load() >= 5 && (rejectsMore(seen, 2) || (seen.hasMisses() && isSlower(seen)));
  }

  private boolean rejectsMore(Sample seen, double errors) {
    return seen.rejected() > usual.rejected() + 0.05 + errors * seen.missError(usual);
  }

  private boolean isSlower(Sample seen) {
    return seen.latency() - usual.latency()
        > 2 * affordableQueue(seen.budget()) + seen.latencyError(usual);
  }

  /** With one call at a time, load cannot be lighter. */
  private static boolean isAlone(Sample seen) {
    return seen.load() < 1.2;
  }
}
