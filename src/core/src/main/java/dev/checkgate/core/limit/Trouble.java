package dev.checkgate.core.limit;

import org.jspecify.annotations.Nullable;

/**
 * Calls that are worse than the baseline while no limit is in use. If that outlasts the patience
 * and does harm, load is lowered for one window, and only a cure starts limiting. Otherwise the
 * validator is worse at any load, and the baseline learns that.
 */
final class Trouble {
  /** Misses leave no backlog while most calls are answered, so they get longer than a stall. */
  static final double PATIENCES = 2;

  /** A cut costs less the more calls time out, so a trial takes away this much of their share. */
  private static final double TRIAL_DEPTH = 0.6;

  private final Baseline baseline;
  private Sample calls = new Sample();
  private double calmAt = AdaptiveLimit.NEVER;
  private @Nullable Window trial;
  private double trialLoad;

  Trouble(Baseline baseline) {
    this.baseline = baseline;
  }

  void calm(double now) {
    calmAt = now;
  }

  void forget(double now) {
    calm(now);
    trial = null;
    calls = new Sample();
  }

  /** Takes in a window, and returns a trial if one is to begin. */
  @Nullable Window add(Window ended, boolean worse, double patience, double timeout, double now) {
    if (trial != null) {
      return null;
    }
    if (!worse || ended.openedAt < calmAt) {
      calls = new Sample();
      return null;
    }
    calls.add(ended.calls);
    if (ended.openedAt + timeout - calmAt < PATIENCES * patience) {
      return null;
    }
    if (baseline.isHarm(calls)) {
      trialLoad =
          ended.calls.load()
              * (1 - Math.max(Probes.LEAST_DEPTH, TRIAL_DEPTH * ended.calls.timedOut()));
      trial = new Window(now, true);
    } else {
      baseline.adopt(calls);
      calls = new Sample();
    }
    return trial;
  }

  boolean isTrial(Window window) {
    return window.equals(trial);
  }

  double trialLoad() {
    return trialLoad;
  }

  /** Ends the trial, and returns whether load may be to blame. */
  boolean isCuredBy(Sample seen, double now) {
    // If nearly all calls time out, that is for the stall to judge.
    int verdict = seen.isSwamped() || !seen.hasAnswers() ? 1 : seen.compare(calls);
    if (verdict == 0 || (verdict < 0 && !baseline.missesMore(seen))) {
      baseline.adopt(verdict == 0 ? calls : seen);
    }
    forget(now);
    return verdict < 0;
  }
}
