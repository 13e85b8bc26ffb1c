package dev.checkgate.admission;

import dev.checkgate.check.Health;

/**
 * The arithmetic that picks the limit, as docs/adaptive-limit.md explains it. While answers come,
 * {@link Steering} moves the limit; this class takes over when they stop, and for a slow start. The
 * unit of time is the validator timeout. Not thread-safe.
 */
final class AdaptiveLimit {
  /** How long a validator may need to work off calls that were abandoned in its queue. */
  static final double DRAIN_TIME = 20;

  private static final double NEVER = Double.NEGATIVE_INFINITY;

  /** After a collapse at an untried level, a limit below this many calls is doubted for a while. */
  private static final int HANDFUL = 5;

  private static final double DOUBT_TIME = 12;

  private enum Phase {
    STEERING,
    /** Nothing is answered: a trickle goes on until something is. */
    COLLAPSED,
    /** A breaker has taken over, until the next answer. */
    HANDED_OVER
  }

  private final Baseline baseline = new Baseline();
  private final Pulse pulse = new Pulse();
  private final Slices slices = new Slices();
  private final Steering steering;
  private Window window = new Window(0);
  private Phase phase = Phase.STEERING;

  private double collapsedAt = NEVER;
  private double resumedAt = NEVER;
  private boolean overloaded;
  private double ramp = 1;
  private double limitBeforeCollapse;
  private double resumeLimit;

  /** Whether the validator fell silent before it had shown how much it can take. */
  private boolean untried;

  private double doubtUntil = NEVER;

  /** When the slow start began, if one is under way. The window then holds its present round. */
  private double slowStartAt = NEVER;

  /** Whether the last collapse was the end of a slow start. */
  private boolean overshot;

  /** The calls in flight that the validator could take before it collapsed; zero if it hung. */
  private double lastWorking;

  AdaptiveLimit(int ceiling) {
    steering = new Steering(ceiling, baseline);
  }

  int limit() {
    return (int) Math.max(1, steering.limit() * ramp);
  }

  /** Notes that a check found no free slot. */
  void reached(double now) {
    rampUp(now);
    if (phase == Phase.STEERING) {
      steering.liftIfUnused(now);
    }
    steering.reached(now);
  }

  /** Notes a call that was answered, turned away or timed out, and how many it was sent among. */
  void record(Health health, double latency, int inFlight, double now) {
    rampUp(now);
    if (health == Health.HEALTHY) {
      pulse.answered(latency, now);
      if (phase == Phase.COLLAPSED && overshot && now - latency < collapsedAt) {
        return; // Only a later call can show that the queue has gone.
      }
      if (collapsedAt > resumedAt) {
        resume(now);
      }
      phase = Phase.STEERING;
    } else if (phase == Phase.STEERING && pulse.missed(latency, baseline.missed(), now)) {
      collapse(inFlight, now);
    }
    if (phase != Phase.STEERING) {
      return;
    }
    if (slowStartAt == NEVER) {
      slices.add(health, latency, inFlight, now);
      steer(now);
    } else if (now - latency >= slowStartAt) {
      window.add(health, latency, inFlight);
      slowStart(now);
    }
  }

  /** A careful restart spreads its first calls out, or they would queue in waves ever after. */
  private void rampUp(double now) {
    if (ramp < 1) {
      ramp = Math.min(1, (now - resumedAt) / 0.8);
    }
  }

  private void steer(double now) {
    boolean outgrown = false;
    for (Window slice = slices.poll(now); slice != null; slice = slices.poll(now)) {
      window.extend(slice);
      if (steering.isConclusive(window)) {
        if (steering.steer(window, pulse.useful(), now)) {
          slices.restart(now);
        } else {
          outgrown = steering.isOutgrown(window);
        }
        window = new Window(0);
      }
    }
    if (outgrown || (now < doubtUntil && steering.limit() < HANDFUL)) {
      beginSlowStart(now);
    }
  }

  private void beginSlowStart(double now) {
    if (steering.holdsBack(now)) {
      slowStartAt = now;
      window = new Window(0);
    }
  }

  /**
   * Doubles the limit each time that as many calls have ended, which takes one round trip. Half a
   * round is enough to show a queue, and the validator is then drained as after a collapse.
   */
  private void slowStart(double now) {
    if (!steering.holdsBack(now)) {
      restart(steering.limit(), 0, now);
    } else if (window.calls() >= Math.max(2, steering.limit() / 2)) {
      if (baseline.isKnown() ? baseline.isExceededBy(window) : window.missed() > 0.25) {
        collapse(0, now);
      } else if (window.calls() >= steering.limit()) {
        steering.doubleLimit();
        window = new Window(0);
      }
    }
  }

  private void collapse(int inFlight, double now) {
    boolean surge = pulse.isSurge(baseline.missed(), now);
    boolean relapse = now - resumedAt < DRAIN_TIME;
    boolean limiting = steering.isLimiting(now);
    overshot = slowStartAt != NEVER;
    overloaded = overshot || surge || relapse || pulse.endedInAQueue();
    double proven = pulse.lastWorking(baseline.missed());
    double guess = !overshot && (relapse || proven == 0) ? inFlight / 4.0 : 0;
    double working = Math.min(Math.max(proven, guess), steering.limit());
    // If the load rose, what worked before still does. If it did not, capacity has fallen.
    boolean loadRose = overshot || (limiting ? steering.limit() > 1.15 * working : surge);
    resumeLimit = working * (loadRose ? 0.85 : 0.5);
    lastWorking = overloaded || limiting || proven == 0 ? working : 0;
    limitBeforeCollapse = steering.limitBefore(NEVER);
    untried = !limiting && !pulse.endedInAQueue();
    phase = Phase.COLLAPSED;
    collapsedAt = now;
    restart(working / 32, 0, now);
  }

  /** The validator answers again. Unless load silenced it, it gets its old load back. */
  private void resume(double now) {
    boolean careful = lastWorking > 0;
    pulse.forgetPeaks();
    resumedAt = now;
    ramp = careful ? 0 : 1;
    restart(careful ? resumeLimit : limitBeforeCollapse, lastWorking, now);
    if (untried) {
      doubtUntil = now + DOUBT_TIME;
      beginSlowStart(now);
    }
  }

  /** Whether calls sent at the lowest limit have had their chance, and none was answered. */
  boolean isExhausted(double now) {
    return phase == Phase.HANDED_OVER
        || (phase == Phase.COLLAPSED && now - collapsedAt >= (overloaded ? DRAIN_TIME : 1.5));
  }

  /** Undoes the cuts made while a validator, whose breaker has now opened, was failing. */
  void undoCutsSince(double failingSince, double now) {
    boolean collapsed = phase == Phase.COLLAPSED;
    restart(collapsed ? limitBeforeCollapse : steering.limitBefore(failingSince), 0, now);
    phase = Phase.HANDED_OVER;
  }

  private void restart(double from, double towards, double now) {
    steering.restart(from, towards, now);
    slices.restart(now);
    window = new Window(0);
    slowStartAt = NEVER;
    pulse.forgetMisses();
  }
}
