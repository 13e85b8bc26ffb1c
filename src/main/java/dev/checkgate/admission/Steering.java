package dev.checkgate.admission;

import org.jspecify.annotations.Nullable;

/**
 * Moves the limit, one window at a time, to where a call costs what the {@link Baseline} allows.
 * The unit of time is the validator timeout.
 */
final class Steering {
  private static final double NEVER = Double.NEGATIVE_INFINITY;

  /** A dip keeps this share of the load, to see whether load is what makes calls costly. */
  private static final double DIP = 0.7;

  private static final double DIP_INTERVAL = 40;

  /** A limit that no check has reached for this long is lifted. */
  private static final double UNUSED_TIME = 12;

  private final int ceiling;
  private final Baseline baseline;
  private final Growth growth = new Growth();
  private double limit;
  private double reachedAt = NEVER;
  private double strainedSince = NEVER;
  private double limitBeforeCuts;

  /** The window before the dip that is under way, if one is. */
  private @Nullable Window beforeDip;

  private double limitAfterDip;
  private double dippedAt = NEVER;
  private double highestSinceDip;
  private double excusedAt = NEVER;

  /** The calls in flight that last cost more than the target, or that last worked. */
  private double fullAt;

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
    return strainedSince > time ? Math.max(limit, limitBeforeCuts) : limit;
  }

  void reached(double now) {
    reachedAt = now;
  }

  boolean isLimiting(double now) {
    return now - reachedAt <= 3;
  }

  /** Whether a higher limit is both wanted and allowed. */
  boolean holdsBack(double now) {
    return isLimiting(now) && limit < ceiling;
  }

  /** Whether no queue shows at well above the level where the validator was last full. */
  boolean isOutgrown(Window last) {
    return baseline.showsNoQueue(last) && last.inFlight() > 1.3 * fullAt + 0.5;
  }

  void doubleLimit() {
    set(2 * limit);
  }

  void liftIfUnused(double now) {
    if (now - reachedAt > UNUSED_TIME) {
      limit = ceiling;
    }
  }

  /** Starts afresh from one limit, on the way to a level that has worked. */
  void restart(double from, double towards, double now) {
    set(from);
    growth.restart(from, towards);
    highestSinceDip = from;
    fullAt = Math.max(from, towards);
    beforeDip = null;
    strainedSince = NEVER;
    reachedAt = limit < ceiling ? now : NEVER;
    dippedAt = now;
  }

  /** A window runs until its verdict is clear, or until more calls would add little. */
  boolean isConclusive(Window window) {
    boolean brief = window.length() < 0.99;
    if (window.length() < 0.39 || window.calls() < (brief ? 30 : 8)) {
      return false;
    }
    double error = baseline.error(window);
    boolean clear = Math.abs(window.cost() - baseline.target()) > 2.5 * error;
    boolean ample = !brief && window.calls() * window.length() >= 150;
    boolean maySetBaseline = !baseline.isKnown() || strainedSince != NEVER || beforeDip != null;
    return ample || (clear && (!maySetBaseline || error < 0.02));
  }

  /**
   * Returns whether the calls sent until now are to be forgotten, as after any cut.
   *
   * @param useful the calls in flight that are being answered, by Little's law
   */
  boolean steer(Window last, double useful, double now) {
    Window before = beforeDip;
    beforeDip = null;
    if (before != null && endDip(before, last, now)) {
      return true;
    }
    boolean limiting = now - reachedAt <= last.length() + 2;
    baseline.learn(last, limiting);
    if (last.cost() > baseline.target()) {
      fullAt = last.inFlight();
    }
    highestSinceDip = Math.max(highestSinceDip, Math.min(limit, last.inFlight()));
    if (baseline.isExceededBy(last) && (limiting || last.missed() > 0)) {
      return shrink(last, useful, limiting, now);
    }
    strainedSince = NEVER;
    if (limiting && !baseline.showsNoQueue(last) && isDipDue(last, now)) {
      limitBeforeCuts = limit;
      dip(last, 1, now);
      return true;
    }
    grow(last);
    liftIfUnused(now);
    return false;
  }

  private void grow(Window last) {
    double inFlight = last.inFlight();
    double step = inFlight * Math.min(1, baseline.fit(last) - 1);
    if (baseline.showsNoQueue(last)) {
      step = Math.max(step, growth.step(last));
    } else {
      growth.queueShowed();
    }
    // The root favours a gateway with a small share of the validator, so that shares even out.
    step += baseline.allowance() * Math.sqrt(inFlight);
    // Carrying the fraction lets steps of less than a slot add up.
    set(Math.max(limit, inFlight + limit % 1 + step));
  }

  private boolean shrink(Window last, double useful, boolean limiting, double now) {
    if (strainedSince == NEVER) {
      strainedSince = now;
      limitBeforeCuts = limit;
    }
    growth.overshot(Math.min(useful, last.inFlight()));
    // A validator that turns calls away shows how many it takes.
    boolean turnedAway = last.timedOut() < last.missed() / 2;
    double fit = turnedAway ? Math.min(1, (useful + 0.5) / last.inFlight()) : baseline.fit(last);
    boolean glaring = last.cost() > baseline.target() + baseline.allowance();
    // Shedding does not start on less: a stall of the gateway spoils a timeout's worth of calls.
    double patience = !limiting ? 2 : glaring ? 0 : 4;
    boolean lasting = now - strainedSince > patience;
    if (!limiting && !lasting) {
      return false;
    }
    if (lasting && now - excusedAt < 10) {
      baseline.forget(); // The last dip misled: the cost has gone on rising.
    }
    // With a handful of calls in flight, a dip would be slow and take a large bite.
    if (!limiting && (last.inFlight() < 5 || (!turnedAway && baseline.isPlainLoss(last)))) {
      baseline.adopt(last);
      strainedSince = NEVER;
      return false;
    }
    if (lasting
        || !baseline.isKnown()
        || ((!glaring || last.missed() == 0) && isDipDue(last, now))) {
      dip(last, fit, now);
    } else {
      cut(last, fit, now);
    }
    return true;
  }

  /** A baseline that is too low would let small cuts add up unnoticed. */
  private boolean isDipDue(Window last, double now) {
    boolean sagged = last.inFlight() < DIP * highestSinceDip - 1;
    boolean doubtful =
        last.missed() > 0.03 || last.cost() > baseline.target() + baseline.allowance();
    return doubtful && (sagged || now - dippedAt > DIP_INTERVAL);
  }

  private void cut(Window last, double factor, double now) {
    set(Math.min(limit, last.inFlight() + limit % 1) * Math.max(0.5, factor));
    reachedAt = now;
  }

  private void dip(Window last, double factorAfterwards, double now) {
    beforeDip = last;
    limitAfterDip = Math.min(limit, last.inFlight()) * factorAfterwards;
    dippedAt = now;
    highestSinceDip = 0;
    cut(last, Math.min(DIP, factorAfterwards), now);
  }

  /** Returns whether the dip has settled the limit. */
  private boolean endDip(Window before, Window during, double now) {
    double chance =
        Math.max(0.02, 1.75 * Math.hypot(baseline.error(before), baseline.error(during)));
    double gain = before.cost() - during.cost();
    // A backlog of abandoned calls also costs the same at any load, until it is worked off.
    boolean backlog = during.timedOut() > 0.6 && now - strainedSince < AdaptiveLimit.DRAIN_TIME;
    if (Math.abs(gain) <= chance && !backlog) {
      during.extend(before);
      baseline.adopt(during);
      excusedAt = now;
      restart(limitBeforeCuts, 0, now);
      return true;
    }
    if (gain > chance && baseline.isBeatenBy(during)) {
      baseline.adopt(during);
      if (during.missed() > 0.1) { // Less load may do better still.
        limitBeforeCuts = limit;
        dip(during, 1, now);
        return true;
      }
    }
    baseline.learn(during, true);
    if (baseline.isExceededBy(during)) {
      return false;
    }
    restart(Math.max(limit, limitAfterDip), growth.landmark(), now);
    return true;
  }

  private void set(double wanted) {
    limit = Math.max(1, Math.min(ceiling, wanted));
  }
}
