package dev.checkgate.limit;

import dev.checkgate.limit.Surveys.Survey;
import org.jspecify.annotations.Nullable;

/**
 * How the validator answers when nothing queues, with any slowness or loss that it has at every
 * load. A better survey is believed at once. A worse one is believed only if it does no harm, or
 * stays the same under less load.
 */
final class Baseline {
  /** The share of an unloaded answer's spare time that a queue may take. */
  private static final double QUEUE_SHARE = 1.0 / 3;

  private static final double LEAST_ALLOWANCE = 0.02;

  /** Load must differ by this factor before its effect is judged. */
  private static final double LIGHTER = 1.2;

  /** Answers this late crowd against the timeout, so misses among them may be a queue. */
  private static final double CROWDED = 0.95;

  /** More misses than this are a backlog of abandoned calls, unless they outlast one. */
  private static final double MOST = 0.6;

  enum Finding {
    NOTHING,
    /** The baseline has moved, so a dip should confirm it. */
    REVISED,
    /** The first survey missed too much to be taken on trust. */
    SUSPECT,
    /** The validator is worse than it was at any load, so the cuts were of no use. */
    NOT_LOAD
  }

  private Sample usual = new Sample();

  /** An earlier survey that has cost the same as all since, to compare loads with. */
  private @Nullable Sample reference;

  private double limitWhenBetter;
  private double wellAt;

  boolean isKnown() {
    return usual.answers() > 0;
  }

  Sample usual() {
    return usual;
  }

  /** How much latency a queue may add. */
  double allowance() {
    return Math.max(LEAST_ALLOWANCE, QUEUE_SHARE * (1 - usual.tail()));
  }

  /** The highest limit since surveys last got better. */
  double limitWhenBetter() {
    return limitWhenBetter;
  }

  /** Keeps surveys from before a break in service out of any comparison. */
  void forgetReference() {
    reference = null;
    limitWhenBetter = 0;
  }

  /**
   * @param limited whether the limit is below its ceiling
   */
  Finding learn(Survey survey, boolean limited, double now) {
    Sample seen = survey.calls();
    if (seen.answers() < 2) {
      reference = null;
      return Finding.NOTHING;
    }
    Sample before = reference == null ? seen : reference;
    int change = reference == null ? -1 : seen.compareCost(before);
    limitWhenBetter = Math.max(survey.limit(), change < 0 ? 0 : limitWhenBetter);
    boolean heavier = seen.inFlight() > 1.05 * before.inFlight();
    boolean lighter = limited && reference != null && isLighter(survey, before);
    if (change != 0 || heavier || !limited) {
      reference = seen;
    }
    int verdict = isKnown() ? seen.compareCost(usual) : 0;
    wellAt = verdict <= 0 ? now : wellAt;
    boolean backlog = seen.missed() > MOST && now - wellAt < Silence.DRAIN_TIME;

    if (!isKnown()) {
      return first(seen, limited);
    } else if (lighter && !backlog && ignoresLoad(before, seen)) {
      reference = seen;
      boolean worse = adopt(before) > 0;
      usual.merge(seen);
      return worse ? Finding.NOT_LOAD : Finding.NOTHING;
    } else if (verdict < 0 || (change == 0 && isHarmless(seen, limited))) {
      return adopt(seen) == 0 ? Finding.NOTHING : Finding.REVISED;
    } else if (verdict == 0 && (survey.dip() || lighter)) {
      usual.merge(seen);
    } else if (limited && heavier && change == 0 && before.compareCost(usual) == 0) {
      usual.merge(before); // More load cost no more, so the lighter of the two met no queue.
    }
    return Finding.NOTHING;
  }

  private Finding first(Sample seen, boolean limited) {
    usual.merge(seen);
    boolean suspect = !limited && seen.missed() > (seen.tail() > CROWDED ? 0.2 : MOST);
    if (suspect || seen.turnedAway() > 0) {
      usual.forgetMisses();
    }
    return suspect ? Finding.SUSPECT : Finding.NOTHING;
  }

  /** Refines the baseline, or replaces it if the sample differs. Returns how they compared. */
  private int adopt(Sample seen) {
    int verdict = seen.compareCost(usual);
    if (verdict != 0) {
      usual = new Sample();
    }
    usual.merge(seen);
    return verdict;
  }

  /**
   * Nothing missed, or calls are lost while the answers are as quick as ever. Under a limit that
   * could be the queue it keeps, except among so few calls that a wrong baseline is the worse risk.
   */
  private boolean isHarmless(Sample seen, boolean limited) {
    if (limited) {
      return seen.missed() == 0 && seen.inFlight() < Steering.HANDFUL;
    }
    double error = seen.spread() / Math.sqrt(seen.answers());
    return seen.missed() == 0
        || (seen.latency() < usual.latency() + allowance() + error
            && seen.turnedAway() < usual.turnedAway() + 0.1);
  }

  private static boolean isLighter(Survey survey, Sample before) {
    // A dip's first calls are sent while load is still falling, so it shows as less than it is.
    double factor = survey.dip() ? 1.08 : LIGHTER;
    return survey.calls().inFlight() * factor <= before.inFlight() || isAlone(survey.calls());
  }

  /** With one call at a time, load cannot be lighter. */
  private static boolean isAlone(Sample seen) {
    return seen.inFlight() < LIGHTER;
  }

  /** Behind a queue, cost falls in step with load until it is back at the baseline. */
  private boolean ignoresLoad(Sample heavy, Sample light) {
    double inStep = light.cost() * (heavy.inFlight() / light.inFlight() - 1);
    double aboveBaseline = Math.max(heavy.latency() - usual.latency(), heavy.cost() - usual.cost());
    double expected = Math.min(inStep, aboveBaseline);
    return Math.abs(heavy.cost() - light.cost()) + light.noise(heavy) < 0.45 * expected
        || (isAlone(light) && light.compareCost(heavy) == 0);
  }
}
