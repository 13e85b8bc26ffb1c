package dev.checkgate.limit;

import dev.checkgate.limit.Surveys.Survey;

/**
 * The rule that docs/adaptive-limit.md explains: the limit rests at its ceiling, is moved by {@link
 * Steering} under overload, and lets only a trickle through in a {@link Silence}. The unit of time
 * is the validator timeout. Not thread-safe.
 */
public final class AdaptiveLimit implements Limit {
  private static final double NEVER = Double.NEGATIVE_INFINITY;

  /** Overload must last this long before shedding starts, which one stall cannot cause. */
  private static final double PATIENCE = 2;

  /** A limit that no check has reached for this long is lifted. */
  private static final double UNUSED_TIME = 12;

  /** The share of the limit that a dip lets through, to see the validator without a queue. */
  private static final double DIP = 0.82;

  private static final double FIRST_DIP = 4;
  private static final double DIP_INTERVAL = 16;
  private static final double TRICKLE = 1.0 / 32;

  /** Load returns over this time, or the calls of one burst would queue in waves ever after. */
  private static final double RAMP_TIME = 0.75;

  private final int ceiling;
  private final Baseline baseline = new Baseline();
  private final Steering steering = new Steering(baseline);
  private Silence silence = new Silence();
  private Surveys surveys;

  private double limit;
  private double reachedAt = NEVER;
  private double activeAt = NEVER;
  private double overloadSince = NEVER;
  private double sheddingSince = NEVER;

  /** The share of the limit that is let through, and when it was last below one. */
  private double share = 1;

  private double heldAt = NEVER;
  private double dipDueAt;
  private double limitBeforeSilence;

  /** Whether breakers have taken over from the trickle, until the next answer. */
  private boolean handedOver;

  public AdaptiveLimit(int ceiling) {
    this.ceiling = ceiling;
    this.limit = ceiling;
    this.surveys = new Surveys(ceiling);
  }

  @Override
  public int limit() {
    // A breaker needs a few calls at a time to see a hang promptly.
    double least = silence.isOn() && !silence.isOverload() ? Math.min(4, limit) : 1;
    return handedOver ? ceiling : (int) Math.max(least, limit * share);
  }

  @Override
  public void reached(double now) {
    wake(now);
    advance(now);
    reachedAt = now;
  }

  @Override
  public void record(Reading call) {
    double now = call.endedAt();
    wake(now);
    if (silence.isEndedBy(call)) {
      resume(now);
    } else if (!call.answered()
        && !handedOver
        && silence.missed(call, usualMisses(), isLimited())) {
      fallSilent(call);
    }
    advance(now);
    if (silence.isOn() || call.sentAt() < silence.endedAt()) {
      return;
    }
    steering.add(call);
    if (call.answered()) {
      double expected =
          isLimited() || !baseline.isKnown() ? steering.target() : baseline.usual().latency();
      silence.answered(call, steering.answerRate(), expected);
    }
    survey(call);
    if (isLimited()) {
      setLimit(steering.nudge(limit, call, call.sentAt() < heldAt));
    }
    if (isLimited() || !steering.showsOverload()) {
      overloadSince = NEVER;
    } else if (overloadSince == NEVER) {
      overloadSince = now;
    } else if (now - overloadSince > PATIENCE) {
      beginShedding(now);
    }
  }

  @Override
  public boolean isExhausted(double now) {
    return handedOver || silence.isHopeless(now);
  }

  @Override
  public void undoCutsSince(double failingSince) {
    if (silence.isOn()) {
      handedOver = true;
    } else {
      limit = sheddingSince >= failingSince ? ceiling : Math.max(limit, baseline.limitWhenBetter());
    }
  }

  private void survey(Reading call) {
    double now = call.endedAt();
    Survey ripe = surveys.add(call);
    if (ripe != null) {
      switch (baseline.learn(ripe, isLimited(), now)) {
        case SUSPECT -> beginShedding(now);
        case NOT_LOAD -> restart(Math.max(limit, baseline.limitWhenBetter()), now);
        case REVISED -> dipDueAt = now;
        case NOTHING -> {}
      }
    }
    // The first survey can start shedding on its own, so it needs more calls.
    if (surveys.isFull(call, baseline.isKnown() || isLimited() ? 7 : 20)) {
      // A baseline with misses may hide a queue, and one that shows a queue may be out of date.
      boolean doubt = usualMisses() > 0.02 || steering.showsQueue(1.5);
      boolean shedding = isLimited() && now - reachedAt < 2;
      boolean dip = doubt && shedding && now > dipDueAt && !surveys.open().dip();
      surveys.beginNext(now, limit, dip);
      dipDueAt = dip ? now + DIP_INTERVAL : dipDueAt;
    }
  }

  private void beginShedding(double now) {
    if (steering.hasLoad()) {
      restart(Math.min(ceiling - 1, steering.fittingLoad()), now);
      sheddingSince = now;
    }
  }

  private void restart(double from, double now) {
    setLimit(from);
    steering.assumeFullAt(limit);
    reachedAt = now;
    dipDueAt = now + FIRST_DIP;
  }

  /** Picks the limit to come back to, once the validator has worked off the abandoned calls. */
  private void fallSilent(Reading last) {
    limitBeforeSilence = limit;
    double guess = isLimited() ? Math.min(limit, last.inFlight()) * 2 / 3 : last.inFlight() / 4.0;
    boolean measured = steering.hasAnswers();
    setLimit(Math.min(limit, measured ? steering.fittingLoad() : guess));
    // A guess may be far too low, so the search for more starts at speed.
    steering.assumeFullAt(measured ? limit : limit / 2);
    share = TRICKLE;
  }

  private void resume(double now) {
    // After a hang or a pause, nothing says that the old load was too much.
    boolean wasFree = limitBeforeSilence == ceiling && steering.hasAnswers();
    if ((handedOver || wasFree) && baseline.isKnown() && !silence.isOverload()) {
      limit = limitBeforeSilence;
    }
    handedOver = false;
    silence.end(now);
    baseline.forgetReference();
    steering.forgetRecent();
    surveys = new Surveys(limit);
    overloadSince = NEVER;
    sheddingSince = NEVER; // No one validator caused a silence of them all.
    heldAt = now;
    reachedAt = now;
    dipDueAt = now + 2 * FIRST_DIP;
  }

  /** After a lull, what the last calls showed says nothing about the next. */
  private void wake(double now) {
    if (now - activeAt > UNUSED_TIME && !handedOver) {
      silence = new Silence();
      steering.forgetRecent();
      overloadSince = NEVER;
    }
    activeAt = now;
  }

  /** Does what time alone does: lifts an unused limit, and ramps up after a dip or a silence. */
  private void advance(double now) {
    if (silence.isOn()) {
      return;
    }
    if (now - reachedAt > UNUSED_TIME) {
      limit = ceiling;
    }
    // The more misses a baseline holds, the more queue it could be hiding.
    double most = surveys.open().dip() ? Math.max(DIP / 2, DIP - usualMisses()) : 1;
    share = isLimited() ? Math.min(most, share + Math.max(0, now - heldAt) / RAMP_TIME) : 1;
    heldAt = share < 1 ? now : heldAt;
  }

  private void setLimit(double wanted) {
    limit = Math.max(1, Math.min(ceiling, wanted));
  }

  private boolean isLimited() {
    return limit < ceiling;
  }

  private double usualMisses() {
    return baseline.usual().missed();
  }
}
