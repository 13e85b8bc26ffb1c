package dev.checkgate.tools.load;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Doubles the rate until a validator stops holding it, then halves the gap that is left. */
final class CapacitySearch {
  private static final int FIRST_RATE = 25;
  private static final double PRECISION = 0.04;

  enum Verdict {
    HELD,
    /** Narrowly, which a single pause can cause: it gets one more try. */
    MISSED,
    OVERWHELMED,
    /** Errors that do not speak of load, so a lower rate is no cure. */
    ERRORS,
    GENERATOR_BOUND
  }

  record Step(
      int rate,
      Verdict verdict,
      double onTimePercent,
      double meanMs,
      double p99Ms,
      String commonestMiss) {}

  /** Runs one step against an idle validator. */
  interface Trial {
    Step at(int rate) throws InterruptedException;
  }

  /**
   * What the search found.
   *
   * @param capacity checks a second, or 0 if no rate held
   * @param atLeast the search ended before the validator did
   * @param inFlight capacity times the latency without queueing: the validator's workers
   * @param maxConcurrent the same with the latency at capacity, so with a queue that still fits
   */
  record Finding(
      int capacity,
      boolean atLeast,
      double unloadedMeanMs,
      int inFlight,
      int maxConcurrent,
      List<Step> steps) {}

  private final Trial trial;
  private final List<Step> steps = new ArrayList<>();

  private CapacitySearch(Trial trial) {
    this.trial = trial;
  }

  static Finding find(int maxRate, Trial trial) throws InterruptedException {
    return new CapacitySearch(trial).upTo(maxRate);
  }

  private Finding upTo(int maxRate) throws InterruptedException {
    int held = 0;
    int broke = 0;
    boolean atLeast = true;
    int rate = Math.min(FIRST_RATE, maxRate);
    while (rate > held && (broke == 0 || broke - held > held * PRECISION)) {
      Verdict verdict = judge(rate);
      if (verdict == Verdict.HELD) {
        held = rate;
      } else if (verdict == Verdict.ERRORS && held == 0) {
        break;
      } else {
        broke = rate;
        atLeast = verdict == Verdict.GENERATOR_BOUND;
      }
      rate = broke == 0 ? Math.min(rate * 2, maxRate) : (held + broke) / 2;
    }
    return finding(atLeast);
  }

  private Verdict judge(int rate) throws InterruptedException {
    Step step = trial.at(rate);
    steps.add(step);
    // The very first step also meets a validator that may be cold.
    boolean doubtful = steps.size() == 1 || step.verdict() != Verdict.OVERWHELMED;
    if (step.verdict() != Verdict.HELD && doubtful) {
      step = trial.at(rate);
      steps.add(step);
    }
    return step.verdict();
  }

  private Finding finding(boolean atLeast) {
    List<Step> held = steps.stream().filter(step -> step.verdict() == Verdict.HELD).toList();
    Optional<Step> best = held.stream().max(Comparator.comparingInt(Step::rate));
    if (best.isEmpty()) {
      return new Finding(0, false, 0, 0, 0, steps);
    }
    int capacity = best.get().rate();
    // Queueing only adds to a mean, so take the least; the slowest steps have too few samples.
    double unloadedMs =
        held.stream()
            .filter(step -> step.rate() >= capacity / 4)
            .mapToDouble(Step::meanMs)
            .min()
            .orElseThrow();
    return new Finding(
        capacity,
        atLeast,
        unloadedMs,
        littlesLaw(capacity, unloadedMs),
        littlesLaw(capacity, best.get().meanMs()),
        steps);
  }

  private static int littlesLaw(int perSecond, double latencyMs) {
    return Math.max(1, (int) Math.round(perSecond * latencyMs / 1000));
  }
}
