package dev.checkgate.core.limit;

/**
 * How the validator answers when nothing queues, with any slowness or loss that it has at every
 * load, and the queue to aim at.
 */
final class Baseline {
  /** Fewer answers than this say little. */
  static final double FEW_ANSWERS = 16;

  private static final double REMEMBERED_ANSWERS = 200;

  // The room for a queue is the time that slow answers leave, within these shares of a call's time.
  // A queue under a share of the spread would not show.
  private static final double LEAST_ROOM = 0.11;
  private static final double MOST_ROOM = 0.75;
  private static final double ROOM_OF_SPREAD = 0.5;

  // The share of the room that is aimed at. A small limit aims at more, and so gains on a large one
  // before the same validator.
  private static final double QUEUE = 0.25;
  private static final double FAIRNESS = 0.75;

  /** Calls are near the aim within so many times the queue. */
  private static final double NEAR = 2.5;

  // How much a share of misses counts as a share of latency, and how steeply that falls if misses
  // are usual.
  private static final double TIMEOUT_COST = 0.5;
  private static final double REJECTION_COST = 1.4;
  private static final double MISS_DISCOUNT = 2.5;

  /** A share of misses that is no sign of anything. */
  private static final double FEW_MISSES = 0.04;

  /** Under this load, a trial could not tell a cure from chance. */
  private static final double HARM_LOAD = 8;

  /** Misses that outlast a cut to this share of the load are not the load's doing. */
  private static final double LIGHTER = 0.8;

  private Sample usual = new Sample();

  /** Whether it rests only on the first calls, which may have met an overload already. */
  private boolean guess = true;

  /** The highest load of the probes since one was last believed. */
  private double probedLoad;

  Sample usual() {
    return usual;
  }

  boolean isKnown() {
    return usual.hasAnswers();
  }

  boolean isGuess() {
    return guess;
  }

  /**
   * Believes better calls at once, and like ones unless a limit may be keeping a queue. Returns how
   * they compared.
   *
   * @param lasting whether they were sent over a whole timeout
   */
  int learn(Sample seen, boolean limited, boolean lasting) {
    if (!isKnown()) {
      seen.forgetMisses();
      replace(seen);
      return 0;
    }
    int verdict = seen.compare(usual);
    if (usual.answers() < FEW_ANSWERS && (verdict == 0 || limited)) {
      usual.add(seen.missesMost() ? new Sample() : seen);
    } else if (verdict < 0 || (verdict == 0 && !limited)) {
      adopt(seen);
      guess &= verdict < 0 || !lasting;
    }
    return verdict;
  }

  /**
   * A probe leaves no queue, so even a somewhat slower one is believed. That raises the limit for a
   * validator whose output grows with its latency. Returns how they compared.
   */
  int learnFromProbe(Sample seen) {
    int verdict = seen.compare(usual);
    probedLoad = Math.max(probedLoad, seen.load());
    boolean loss = seen.latency() <= usual.latency() && !rejectsMore(seen) && !seen.isSwamped();

    if (guess && !seen.isSwamped()) {
      replace(seen);
      guess = false;
    } else if (verdict < 0
        || loss
        || (isNear(seen) && (!missesMore(seen) || seen.load() < LIGHTER * probedLoad))) {
      adopt(seen);
      probedLoad = seen.load();
    }
    return verdict;
  }

  void adopt(Sample seen) {
    usual.absorb(seen, Math.max(REMEMBERED_ANSWERS, seen.answers()));
  }

  void replace(Sample seen) {
    usual = new Sample();
    usual.add(seen);
  }

  /** For each answer, how long permits are held by any call. */
  double permitTime() {
    return usual.latency() + usual.waste();
  }

  /** The queue to aim at with calls like these, as a share of the permit time. */
  double queue(Sample seen) {
    double least = Math.max(LEAST_ROOM * permitTime(), ROOM_OF_SPREAD * usual.spread());
    double room = Math.min(MOST_ROOM * permitTime(), Math.max(least, seen.budget() - usual.tail()));
    return room / permitTime() * (QUEUE + FAIRNESS / Math.sqrt(seen.load()));
  }

  /** How many times more permits these calls held than they would have without a queue. */
  double slowdown(Sample seen) {
    double misses =
        TIMEOUT_COST * (seen.timedOut() - usual.timedOut())
            + REJECTION_COST * (seen.rejected() - usual.rejected());
    return (seen.latency() + usual.waste())
        / permitTime()
        * (1 + misses / (1 + MISS_DISCOUNT * usual.missed()));
  }

  boolean isNear(Sample seen) {
    return slowdown(seen) < 1 + NEAR * queue(seen);
  }

  /** Whether its answers take this share longer, beyond chance. */
  boolean isSlower(Sample seen, double share) {
    double chance = Sample.ERRORS * usual.spread() / Math.sqrt(seen.answers());
    return seen.hasAnswers() && seen.latency() > usual.latency() * (1 + share) + chance;
  }

  /** Timeouts among answers as quick as ever are loss, which shedding would only add to. */
  boolean isHarm(Sample seen) {
    boolean queued = isSlower(seen, queue(seen)) && seen.missed() > usual.missed() + FEW_MISSES;
    return seen.load() > HARM_LOAD && (queued || rejectsMore(seen));
  }

  boolean missesMore(Sample seen) {
    return seen.missed() > usual.missed() + Math.sqrt(usual.missed() / seen.calls());
  }

  private boolean rejectsMore(Sample seen) {
    return seen.rejected() > usual.rejected() + FEW_MISSES;
  }
}
