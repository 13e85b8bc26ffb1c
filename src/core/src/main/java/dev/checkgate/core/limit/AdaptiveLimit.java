package dev.checkgate.core.limit;

import dev.checkgate.core.Health;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The rule that docs/contributing/limit.md explains. This class decides when limiting starts and
 * ends, and {@link Steering} moves the limit in between.
 */
public final class AdaptiveLimit implements Limit {
  static final double NEVER = Double.NEGATIVE_INFINITY;

  /** The lowest limit: one call in the time of ten. */
  static final double LEAST = 0.1;

  /** What has not been seen again for so long is forgotten. */
  static final double MEMORY_SECONDS = 60;

  /** No queue outlasts so long without a check. */
  private static final double LULL_SECONDS = 1;

  /** A window lasts one timeout, and has so many calls. A small limit needs fewer. */
  private static final double WINDOW_CALLS = 8;

  /** Of a load that is only a guess, this share is relied on. */
  private static final double DOUBT = 0.45;

  /**
   * The share of the limit that goes or comes back in a round trip. At once, calls would come in
   * waves.
   */
  private static final double SLEW = 0.75;

  // A limit starves its callers if it refuses so many checks for each call, and no more than a
  // share
  // of those calls miss.
  private static final double STARVED = 14;
  private static final double STARVED_MISSES = 0.15;

  /** A coarse clock can give a latency of zero. */
  private static final double LEAST_SECONDS = 1e-6;

  private final Baseline baseline = new Baseline();
  private final Steering steering = new Steering(baseline);
  private final Trouble trouble = new Trouble(baseline);
  private final Stall stall = new Stall(baseline);
  private final Cut cut = new Cut(baseline);
  private final Patience patience = new Patience();
  private final Demand demand = new Demand();
  private final Pace pace = new Pace();
  private final Fraction fraction = new Fraction();
  private final Probes probes;
  private int ceiling;
  private double timeout;
  private double limit;
  private Evidence evidence = Evidence.WEAK;
  private State state = State.OPEN;
  private Window window = new Window(NEVER, false);
  private @Nullable Drain drain;

  // What a probe or a drain leaves of the limit, as a share and in calls.
  private double share = 1;
  private double allowed;

  /** Whether the last call to end said anything about the validator. */
  private boolean informative;

  /** Calls that were sent before this met another load, and teach nothing. */
  private double learnsFrom = NEVER;

  private double outrankedAt = NEVER;
  private double resumedAt = NEVER;
  private double clock = NEVER;

  /**
   * @param timeout the longest that a call can take, in seconds
   */
  public AdaptiveLimit(int ceiling, double timeout) {
    this(ceiling, timeout, () -> System.currentTimeMillis() / 1e3);
  }

  /**
   * @param wallClock in seconds, and about the same for all limits that share a validator
   */
  public AdaptiveLimit(int ceiling, double timeout, DoubleSupplier wallClock) {
    this.ceiling = ceiling;
    this.limit = ceiling;
    this.allowed = ceiling;
    this.timeout = timeout;
    this.probes = new Probes(baseline, wallClock);
  }

  @Override
  public int limit() {
    return Math.min(ceiling, fraction.round(allowed));
  }

  @Override
  public State state() {
    return state;
  }

  @Override
  public double baseline() {
    return baseline.usual().latency();
  }

  @Override
  public double target() {
    return baseline() + steering.queue() * baseline.permitTime();
  }

  @Override
  public Limit succeed(Limit earlier) {
    if (!(earlier instanceof AdaptiveLimit learnt)) {
      return this;
    }
    double kept = learnt.isLimiting() ? learnt.limit : ceiling;
    learnt.allowed = learnt.state == State.OPEN ? ceiling : learnt.allowed;
    learnt.ceiling = ceiling;
    learnt.timeout = timeout;
    learnt.setLimit(kept);
    return learnt;
  }

  @Override
  public void reached(double now) {
    advance(now);
    window.reached++;
    boolean settled = isLimiting() && drain == null && !steering.isGrowing() && !cut.isOnTrial();
    if (demand.reach(now, timeout, settled)) {
      evidence = Evidence.PROOF;
    }
  }

  @Override
  public void begin(Ticket call) {
    double now = call.sentAt;
    advance(now);
    fraction.add(1);
    demand.addCall();
    pace.add(call, timeout);
    stall.sent(call);
    outrankedAt = call.outranked ? now : outrankedAt;
    if (pace.isSurge() && drain == null && baseline.isKnown() && !isInUse(now)) {
      meetSurge(call, now);
    }
    call.held = isInUse(now);
    call.level = call.held ? Math.min(allowed, call.load + 1) : call.load;

    boolean probe = state == State.PROBING;
    // The first windows are short, to see the validator before a queue forms.
    boolean over =
        window.sent >= Math.min(WINDOW_CALLS, 2 * (limit + 1))
            && (!baseline.isKnown() || now - window.openedAt > timeout);
    if (probe != window.probe || (over && !probe)) {
      open(new Window(now, probe), now);
    }
    call.limit = this;
    call.window = window;
    window.sent++;
    window.pending++;
  }

  @Override
  public void end(Ticket call, Health health, double now) {
    Window own = call.window;
    if (own == null || !equals(call.limit)) {
      return; // It began under the limit that this one succeeded.
    }
    advance(now);
    fraction.add(-1);
    double latency = Math.max(LEAST_SECONDS, Math.min(timeout, call.age(now)));
    informative =
        switch (health) {
          case HEALTHY, OVERLOADED -> true;
          case TIMED_OUT -> latency > (baseline.isKnown() ? baseline() : timeout / 2);
          case FAILED, UNKNOWN -> false;
        };
    watchForStall(call, health, latency, now);
    own.pending--;
    if (informative && teaches(own)) {
      own.calls.add(call, health, latency);
      if (!own.probe) {
        steer(call, health, latency, now);
      }
    }
    judge(own, now);
    advance(now);
  }

  @Override
  public boolean isClearingBacklog(double now) {
    return drain != null
        ? !drain.isExhausted(now)
        : stall.calls() > 0 && now - stall.since() < patience(now) + 2 * timeout;
  }

  /**
   * A flood starts slowly if others rank higher. Otherwise it may have all that can be answered in
   * time.
   */
  private void meetSurge(Ticket call, double now) {
    call.surge = !call.outranked;
    if (call.outranked && !isLimiting()) {
      limitTo(Math.max(call.load, steering.recent().load()), Evidence.LIKELY, now);
      steering.setKnee(0);
    } else if (steering.isOverrunBy(call.load, stall.isOverdue(now))) {
      limitTo(steering.safeLoad(), Evidence.LIKELY, now);
      steering.setKnee(limit);
    }
    advance(now);
  }

  private void steer(Ticket call, Health health, double latency, double now) {
    steering.add(
        call,
        health,
        latency,
        now,
        (evidence == Evidence.PROOF ? 1 : Trouble.PATIENCES) * patience(now));
    if (steering.isWell()) {
      pace.wentWell(call);
      trouble.calm(now);
    }
    if (!isLimiting() || !steering.isInformed()) {
      return;
    }
    boolean weak = evidence == Evidence.WEAK;
    if ((call.held && isInUse(now)) || (isRecent(now) && steering.isFull())) {
      double steered = steering.steer(limit, call, health, now - outrankedAt < LULL_SECONDS);
      setLimit(
          weak && !steering.recent().isSwamped() ? Math.max(DOUBT * cut.from(), steered) : steered);
    } else if (!isRecent(now)
        && steering.isWell()
        && (weak || steering.recent().load() > steering.knee())) {
      setLimit(ceiling);
    }
  }

  private void watchForStall(Ticket call, Health health, double latency, double now) {
    stall.ended(call);
    if (health == Health.HEALTHY) {
      if (drain != null && call.sentAt >= drain.beganAt()) {
        // About half of the trickle was sent before this call.
        double calls = stall.calls() + fraction.inFlight() / 2.0 + 1;
        double roundTrips = (now - stall.since()) / (baseline.isKnown() ? baseline() : latency);
        resume(drain, drain.resumeAt(calls, Math.max(0, roundTrips - 1)), now);
      } else if (state == State.OPEN) {
        patience.passed(stall.span(), now, timeout);
      }
      // The count of a surge's backlog is needed until its drain ends.
      if (drain == null || !stall.followsASurge()) {
        stall.answered(call, latency);
      }
    } else if (health == Health.TIMED_OUT && informative) {
      stall.timedOut(call, latency, timeout);
      if (drain == null && stall.outlasts(patience(now), timeout)) {
        drain = newDrain(call, now);
      }
    }
  }

  private Drain newDrain(Ticket call, double now) {
    boolean queued = steering.isInformed() && stall.followsAQueue();
    boolean sure =
        stall.since() - resumedAt < Demand.GAP * timeout || stall.followsASurge() || isInUse(now);
    double offered =
        Math.max(call.load, fraction.inFlight())
            * (baseline.isKnown() ? target() / timeout : DOUBT);
    double fit = steering.isInformed() ? steering.fitOfAnswers() : offered;
    return new Drain(
        now,
        queued || sure,
        !sure && stall.calls() < 2 * Baseline.FEW_ANSWERS,
        fit,
        queued ? fit : Math.max(fit, offered),
        sure ? 0 : steering.recent().load(),
        Patience.LEAST * timeout
            + Math.min(Patience.MOST * timeout, Math.max(0, stall.span() - patience(now))));
  }

  private void resume(Drain ended, double load, double now) {
    double lasted = now - stall.since();

    // Among few calls, a slow last answer may be chance. A real backlog soon shows as a relapse.
    boolean pause =
        evidence == Evidence.WEAK
            && (ended.backlog()
                ? ended.doubtful() && lasted < Demand.GAP * timeout + ended.showedAfter()
                : lasted < Patience.MOST * timeout);
    if (pause || !ended.backlog()) {
      patience.passed(lasted, now, timeout);
    }
    drain = null;
    resumedAt = now;
    share = Drain.TRICKLE;
    stall.forget();
    pace.forget();
    restartAt(
        pause ? ceiling : load,
        ended.backlog() ? 1 : DOUBT,
        ended.backlog() || ended.doubtful() ? Evidence.LIKELY : Evidence.WEAK,
        now);
    // The slow answers before the stall may have been the validator's own, and no queue.
    cut.restart(Math.max(limit, ended.doubtful() ? 0 : ended.lastLoad()));
  }

  private void open(Window next, double now) {
    Window closed = window;
    window = next;
    judge(closed, now);
  }

  private void judge(Window ended, double now) {
    Sample seen = ended.calls;
    if (ended.pending > 0 || ended.equals(window) || !teaches(ended)) {
      return;
    }
    if (trouble.isTrial(ended)) {
      patience.passed(patience(now), now, timeout); // So that trials that mislead become rare.
      if (trouble.isCuredBy(seen, now)) {
        restartAt(trouble.trialLoad(), DOUBT, Evidence.WEAK, now);
      }
    } else if (ended.probe) {
      probes.learn(seen);
    } else if (seen.hasAnswers()) {
      learnFrom(ended, now);
    }
  }

  private void learnFrom(Window ended, double now) {
    Sample seen = ended.calls;
    if (ended.reached > STARVED * ended.sent
        && ended.sent <= WINDOW_CALLS + 1
        && seen.missed() < STARVED_MISSES) {
      // Its probes have too few calls to show soon that the baseline is too low.
      baseline.replace(seen);
      steering.restart(DOUBT * steering.knee());
    } else if (isInUse(now) && baseline.isKnown() && cut.isInVain(ended, evidence, now, timeout)) {
      double before = evidence == Evidence.WEAK ? ceiling : Math.max(1, cut.from());
      evidence = Evidence.WEAK;
      restartAt(before, 0, Evidence.LIKELY, now);
    } else {
      boolean lasting = window.openedAt - ended.openedAt > timeout;
      boolean worse = baseline.learn(seen, isRecent(now), lasting) > 0 && !isRecent(now);
      Window trial = trouble.add(ended, worse, patience(now), timeout, now);
      if (trial != null) {
        open(trial, now);
        advance(now);
      }
    }
  }

  @Override
  public void advance(double now) {
    if (clock == NEVER) {
      clock = now;
      window = new Window(now, false);
      trouble.calm(now);
    }
    double elapsed = Math.max(0, now - clock);
    double roundTrip = baseline.isKnown() ? baseline() : timeout;
    clock = Math.max(clock, now);
    fraction.elapse(elapsed, allowed, roundTrip);
    boolean lull = elapsed > LULL_SECONDS && fraction.inFlight() == 0;
    if (lull && drain != null) {
      resume(drain, drain.fit(), now);
    } else if (lull) {
      steering.restart(steering.knee());
    }
    if (isLimiting() && (demand.isForgotten(now) || (lull && evidence == Evidence.WEAK))) {
      setLimit(ceiling);
    }

    if (drain != null) {
      state = State.DRAINING;
      allowed = drain.allowed(now, timeout, informative);
    } else if (trouble.isTrial(window) && now - window.openedAt < timeout) {
      state = State.PROBING;
      allowed = trouble.trialLoad();
    } else if (isLimiting()) {
      state = isProbing(now) ? State.PROBING : State.LIMITING;
      double goal = state == State.PROBING ? 1 - probes.depth() : 1;
      double step = SLEW * elapsed / roundTrip;
      share = Math.max(share - step, Math.min(share + step, goal));
      allowed = limit * share;
    } else {
      state = State.OPEN;
      share = 1;
      allowed = ceiling;
    }
  }

  private boolean isProbing(double now) {
    boolean due = isInUse(now) && steering.isInformed() && probes.isDue(timeout);
    if (due && state != State.PROBING) {
      probes.plan(steering.queue(), limit);
      return !steering.isGrowing();
    }
    return due;
  }

  /**
   * Also forgets the calls so far. The limit grows quickly once it is past this share of the load.
   */
  private void restartAt(double load, double kneeShare, Evidence found, double now) {
    learnsFrom = now;
    window = new Window(now, false);
    limitTo(load, found, now);
    steering.restart(kneeShare * limit);
  }

  private void limitTo(double load, Evidence found, double now) {
    evidence = found.compareTo(evidence) > 0 ? found : evidence;
    setLimit(load);
    demand.restart(now);
    cut.restart(limit);
    trouble.forget(now);
  }

  private void setLimit(double wanted) {
    limit = Math.max(LEAST, Math.min(ceiling, wanted));
    evidence = isLimiting() ? evidence : Evidence.WEAK;
  }

  private boolean isLimiting() {
    return limit < ceiling;
  }

  private boolean isInUse(double now) {
    return isLimiting() && demand.isInUse(now, timeout);
  }

  private boolean isRecent(double now) {
    return isLimiting() && demand.isRecent(now, timeout, evidence);
  }

  private boolean teaches(Window calls) {
    return drain == null && calls.openedAt >= learnsFrom;
  }

  private double patience(double now) {
    return patience.seconds(now, timeout);
  }
}
