package dev.checkgate.admission;

import org.jspecify.annotations.Nullable;

/**
 * Moves the limit, one window at a time, to where a call costs what the {@link Baseline} allows.
 * The unit of time is the validator timeout.
 */
final class Steering {
  private static final double NEVER = Double.NEGATIVE_INFINITY;

  /** While every answer is quicker than this, the limit may grow whatever the baseline says. */
  private static final double COMFORTABLE = 0.8;

  /** A dip keeps this share of the load, to see whether load is what makes calls costly. */
  private static final double DIP = 0.7;

  private static final double DIP_INTERVAL = 40;

  /** A limit that no check has reached for this long is lifted. */
  private static final double UNUSED_TIME = 12;

  private final int ceiling;
  private final Baseline baseline;
  private double limit;
  private double reachedAt = NEVER;
  private double strainedSince = NEVER;
  private double limitBeforeStrain;

  /** For how long no queue has shown. Each unit doubles the step. */
  private double boldness;

  /** A level that worked before, which is approached by halves. */
  private double heading;

  private @Nullable Window beforeDip;
  private double limitAfterDip;
  private double highest;
  private double dippedAt = NEVER;

  Steering(int ceiling, Baseline baseline) {
    this.ceiling = ceiling;
    this.baseline = baseline;
    this.limit = ceiling;
  }

  double limit() {
    return limit;
  }

  /** The limit before the present run of cuts, if that began after the given time. */
  double limitBefore(double time) {
    return strainedSince > time ? Math.max(limit, limitBeforeStrain) : limit;
  }

  void reached(double now) {
    reachedAt = now;
  }

  boolean isLimiting(double now) {
    return now - reachedAt <= 3;
  }

  void liftIfUnused(double now) {
    if (now - reachedAt > UNUSED_TIME) {
      limit = ceiling;
    }
  }

  /** Starts afresh from one limit, on the way to another. */
  void restart(double from, double towards, double now) {
    set(from);
    heading = towards;
    boldness = from < 0.7 * towards ? 1 : 0;
    highest = from;
    beforeDip = null;
    strainedSince = NEVER;
    reachedAt = now;
    dippedAt = now;
  }

  /** A window runs until its verdict is clear, or until more calls would add little. */
  boolean isConclusive(Window window) {
    if (window.length() < 0.39 || window.calls() < (window.length() < 0.99 ? 30 : 8)) {
      return false;
    }
    double error = baseline.error(window);
    boolean clear = Math.abs(window.cost() - baseline.target()) > 2.5 * error;
    boolean ample = window.length() >= 0.99 && window.calls() * window.length() >= 150;
    boolean coarseWillDo = baseline.isKnown() && beforeDip == null;
    return ample || (clear && (coarseWillDo || error < 0.02));
  }

  /** Returns whether the limit fell, so that calls sent until now say nothing about the new one. */
  boolean steer(Window last, double useful, double now) {
    boolean limiting = now - reachedAt <= last.length() + 2;
    Window before = beforeDip;
    beforeDip = null;
    if (before != null && endDip(before, last, now)) {
      return true;
    }
    if (!baseline.isKnown() && limiting && last.timedOut() < 0.7) {
      baseline.adopt(last);
    }
    baseline.learn(last, limiting);
    highest = Math.max(highest, Math.min(limit, last.inFlight()));
    boolean doubtful = limiting && last.missed() > 0.03 && !baseline.showsNoQueue(last);
    boolean stale = now - dippedAt > DIP_INTERVAL || last.inFlight() < DIP * highest - 1;
    if (isStrained(last) && (limiting || last.missed() > 0)) {
      return shrink(last, useful, limiting, stale, now);
    }
    strainedSince = NEVER;
    if (doubtful && stale) {
      limitBeforeStrain = limit;
      dip(last, 1, now);
      return true;
    }
    grow(last);
    liftIfUnused(now);
    return false;
  }

  private boolean isStrained(Window window) {
    return window.cost() > baseline.target() + 1.5 * baseline.error(window) && factor(window) < 1;
  }

  /**
   * Behind a queue, latency is in proportion to the calls in flight: scale one to fit the other.
   */
  private double factor(Window window) {
    double comfort = (1 - window.missed()) * Math.sqrt(COMFORTABLE / window.tail());
    return Math.max(baseline.target() / window.cost(), window.missed() < 0.02 ? comfort : 0);
  }

  private void grow(Window last) {
    double inFlight = last.inFlight();
    double step = inFlight * Math.min(1, factor(last) - 1);
    if (!baseline.showsNoQueue(last)) {
      boldness = Math.min(0, boldness);
    } else {
      boldness += Math.min(2, last.length());
      double bold = inFlight * Math.min(0.4, 0.02 * Math.pow(2, boldness));
      if (inFlight < 0.9 * heading) {
        bold = Math.min(bold, heading - inFlight);
      } else if (heading > 0) {
        heading = 0;
        boldness = 0;
        bold = 0;
      }
      step = Math.max(step, bold);
    }
    // The root favours a gateway with a small share of the validator, so that shares even out.
    step += baseline.allowance() * Math.sqrt(inFlight);
    set(Math.max(limit, inFlight + limit % 1 + step));
  }

  private boolean shrink(Window last, double useful, boolean limiting, boolean stale, double now) {
    if (strainedSince == NEVER) {
      strainedSince = now;
      limitBeforeStrain = limit;
    }
    boldness = -1;
    heading = 0;
    // A validator that turns calls away shows how many it takes.
    boolean turnedAway = last.timedOut() < last.missed() / 2;
    double factor = turnedAway ? Math.min(1, (useful + 0.5) / last.inFlight()) : factor(last);
    boolean glaring = last.cost() > baseline.target() + baseline.allowance();
    // Shedding does not start on less: a stall of the gateway spoils a timeout's worth of calls.
    double patience = !limiting ? 2 : glaring ? 0 : 4;
    if (now - strainedSince > patience || (limiting && stale && !glaring && last.missed() > 0.03)) {
      if (!limiting && !turnedAway && last.missed() < 0.5 && baseline.answersAreUsual(last)) {
        baseline.adopt(last);
        strainedSince = NEVER;
        return false;
      }
      dip(last, factor, now);
    } else if (limiting) {
      cut(last, factor, now);
    }
    return limiting || beforeDip != null;
  }

  private void cut(Window last, double factor, double now) {
    set(Math.min(limit, last.inFlight() + limit % 1) * Math.max(0.5, factor));
    reachedAt = now;
  }

  private void dip(Window last, double factor, double now) {
    beforeDip = last;
    limitAfterDip = Math.min(limit, last.inFlight()) * factor;
    dippedAt = now;
    highest = 0;
    cut(last, Math.min(DIP, factor), now);
  }

  /** Returns whether the dip has settled the limit. */
  private boolean endDip(Window before, Window during, double now) {
    double chance = Math.max(0.02, 2 * Math.hypot(baseline.error(before), baseline.error(during)));
    boolean helped = before.cost() - during.cost() > chance;
    boolean unmoved = Math.abs(before.cost() - during.cost()) <= chance;
    // A backlog of abandoned calls also costs the same at any load, until it is worked off.
    boolean backlog = during.timedOut() > 0.7 && now - strainedSince < AdaptiveLimit.DRAIN_TIME;
    if (unmoved && !backlog) {
      during.extend(before);
      baseline.adopt(during);
      restart(limitBeforeStrain, 0, now);
      return true;
    }
    if (helped && baseline.isInDoubt(during)) {
      baseline.adopt(during);
      if (during.missed() > 0.1) {
        limitBeforeStrain = limit;
        dip(during, 1, now);
        return true;
      }
    }
    baseline.learn(during, true);
    if (isStrained(during)) {
      return false;
    }
    restart(Math.max(limit, limitAfterDip), 0, now);
    return true;
  }

  private void set(double wanted) {
    limit = Math.max(1, Math.min(ceiling, wanted));
  }
}
