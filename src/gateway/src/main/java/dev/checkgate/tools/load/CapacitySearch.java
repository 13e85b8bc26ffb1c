package dev.checkgate.tools.load;

import dev.checkgate.tools.load.Step.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Doubles the rate until a validator stops holding it, then halves the gap that is left. */
final class CapacitySearch {
  private static final int FIRST_RATE = 25;
  private static final double PRECISION = 0.04;

  /** Runs one step against an idle validator. It gives none if it was interrupted. */
  interface Trial {
    Optional<Step> at(int rate) throws InterruptedException;
  }

  /**
   * What the search found.
   *
   * @param capacity the highest rate that held, or 0 if none did
   * @param atLeast the search ended before the validator did
   * @param peakPerSecond the most answers a second in any step, on time or late
   * @param inFlight the peak times the latency without queueing: the validator's workers
   */
  record Finding(
      int capacity,
      boolean atLeast,
      boolean interrupted,
      int peakPerSecond,
      double unloadedMeanMs,
      int inFlight,
      List<Step> steps) {}

  private final Trial trial;
  private final List<Step> steps = new ArrayList<>();

  private boolean interrupted;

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
      if (verdict == null) {
        interrupted = true;
        atLeast = true;
        break;
      } else if (verdict == Verdict.HELD) {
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

  private @Nullable Verdict judge(int rate) throws InterruptedException {
    Verdict verdict = attempt(rate);
    // The very first step also meets a validator that may be cold.
    boolean doubtful = steps.size() == 1 || verdict != Verdict.OVERWHELMED;
    return verdict != null && verdict != Verdict.HELD && doubtful ? attempt(rate) : verdict;
  }

  private @Nullable Verdict attempt(int rate) throws InterruptedException {
    Optional<Step> step = trial.at(rate);
    step.ifPresent(steps::add);
    return step.map(Step::verdict).orElse(null);
  }

  private Finding finding(boolean atLeast) {
    List<Step> held = steps.stream().filter(step -> step.verdict() == Verdict.HELD).toList();
    Optional<Step> best = held.stream().max(Comparator.comparingInt(Step::rate));
    if (best.isEmpty()) {
      return new Finding(0, false, interrupted, 0, 0, 0, steps);
    }
    int capacity = best.get().rate();
    // Queueing only adds to a mean, so take the least; the slowest steps have too few samples.
    double unloadedMs =
        held.stream()
            .filter(step -> step.rate() >= capacity / 4)
            .mapToDouble(Step::meanMs)
            .min()
            .orElseThrow();
    double onTime = capacity * best.get().onTimePercent() / 100;
    double peak = steps.stream().mapToDouble(Step::answersPerSecond).reduce(onTime, Math::max);
    int inFlight = Math.max(1, (int) Math.round(peak * unloadedMs / 1000));
    return new Finding(
        capacity, atLeast, interrupted, (int) Math.round(peak), unloadedMs, inFlight, steps);
  }
}
