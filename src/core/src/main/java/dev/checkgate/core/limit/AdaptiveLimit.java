package dev.checkgate.core.limit;

import dev.checkgate.core.Health;
import dev.checkgate.core.limit.Baseline.Finding;
import dev.checkgate.core.limit.Limit.State;

/**
 * The rule that docs/contributing/limit.md explains. This class moves between the {@link State}s.
 * {@link Baseline} judges each window of calls, {@link Steering} moves the limit with each call,
 * {@link Stall} says when answers have stopped, and {@link Drain} says what to do then.
 */
public final class AdaptiveLimit implements Limit {
  static final double NEVER = Double.NEGATIVE_INFINITY;

  // A window lasts until it has reached all three. A small limit needs fewer calls.
  private static final double WINDOW_SECONDS = 0.3;
  private static final double WINDOW_ROUND_TRIPS = 1.2;
  private static final double WINDOW_CALLS = 20;
  private static final double WINDOW_CALLS_PER_PERMIT = 1.6;

  /** Harm in so many windows in a row starts limiting. One pause of the gateway cannot cause it. */
  private static final int HARMFUL_WINDOWS = 3;

  private static final double WINDOWS_BETWEEN_PROBES = 7;

  // In windows since a check last found no permit: the limit is in use, or it is idle.
  private static final double IN_USE_WINDOWS = 1.3;
  private static final double IDLE_WINDOWS = 3;

  /** A limit that no check has reached for this long is forgotten. */
  private static final double MEMORY_SECONDS = 60;

  /** No backlog outlasts a lull of this many timeouts, or seconds if that is longer. */
  private static final double LULL = 2;

  /**
   * The share of the limit that comes back in a round trip. At once, calls would queue in waves.
   */
  private static final double RAMP = 1.3;

  /** A coarse clock can give a latency of zero. */
  private static final double LEAST_SECONDS = 1e-6;

  private final Baseline baseline = new Baseline();
  private final Steering steering = new Steering(baseline);
  private final Stall stall;
  private final Drain drain;
  private int ceiling;
  private double timeout;
  private Window window = new Window(NEVER, false);
  private State state = State.OPEN;
  private double limit;
  private int load;
  private int harmfulWindows;

  /** The share of the limit that is let through. */
  private double share = 1;

  /** Whether the validator has really been full, so that the limit is worth remembering. */
  private boolean proven;

  // Calls that were sent before these times teach nothing, and do not steer.
  private double learnsFrom = NEVER;
  private double steersFrom = NEVER;

  private double reachedAt = NEVER;
  private double activeAt = NEVER;
  private double probeAt = NEVER;

  /**
   * @param timeout the longest that a call can take, in seconds
   */
  public AdaptiveLimit(int ceiling, double timeout) {
    this.ceiling = ceiling;
    this.limit = ceiling;
    this.timeout = timeout;
    this.stall = new Stall(baseline, () -> this.timeout);
    this.drain = new Drain(baseline, steering, () -> this.timeout);
  }

  @Override
  public int limit() {
    return (int) Math.max(1, Math.min(ceiling, limit * share));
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
    return steering.target();
  }

  @Override
  public Limit succeed(Limit earlier) {
    if (!(earlier instanceof AdaptiveLimit learnt)) {
      return this;
    }
    learnt.ceiling = ceiling;
    learnt.timeout = timeout;
    learnt.limit = learnt.state == State.OPEN ? ceiling : Math.min(learnt.limit, ceiling);
    return learnt;
  }

  @Override
  public void reached(double now) {
    advance(now);
    if (!isInUse(now)) {
      steersFrom = now; // Calls sent far below the limit say nothing about it.
    }
    reachedAt = now;
    window.limited |= state != State.OPEN;
  }

  @Override
  public void begin(Ticket call) {
    double now = call.sentAt;
    load = call.load;
    advance(now);
    // The first windows are short, to see the validator before a queue forms.
    double seconds = Math.min(WINDOW_SECONDS, window.openedAt - learnsFrom);
    if (now - window.openedAt > Math.max(seconds, WINDOW_ROUND_TRIPS * roundTrip())
        && window.sent >= Math.min(WINDOW_CALLS, WINDOW_CALLS_PER_PERMIT * limit)) {
      nextWindow(now);
    }
    call.window = window;
    window.sent++;
    window.pending++;
    stall.watch(call);
  }

  @Override
  public void end(Ticket call, Health health, double now) {
    Window own = call.window;
    if (own == null) {
      return; // It began under the limit that this one succeeded.
    }
    double latency = Math.max(LEAST_SECONDS, call.age(now));
    boolean counts =
        switch (health) {
          case HEALTHY, OVERLOADED -> true;
          case TIMED_OUT -> latency > (baseline.isKnown() ? baseline() : timeout / 2);
          case FAILED, UNKNOWN -> false;
        };
    stall.ended(call, counts ? health : Health.UNKNOWN, latency, isUncheckedSurge());
    if (state == State.DRAINING && health == Health.HEALTHY && drain.beganBefore(call)) {
      startAfresh(now);
    }
    advance(now);
    activeAt = counts ? now : activeAt;

    own.pending--;
    if (counts && teaches(own)) {
      own.calls.add(call, health, latency);
      steering.add(call, health, latency);
      if (steering.isInformed() && isInUse(now) && call.sentAt >= steersFrom) {
        setLimit(steering.nudge(limit, call, health, latency));
      }
    }
    if (!own.equals(window)) {
      judge(own, now);
    } else if (state == State.PROBING && baseline.learnRejections(own)) {
      undoCuts(baseline.heavyLoad(), now);
      startAfresh(now);
    }
  }

  @Override
  public boolean isClearingBacklog(double now) {
    return state == State.DRAINING && !drain.isExhausted(now);
  }

  private void nextWindow(double now) {
    if (state == State.PROBING) {
      state = State.LIMITING;
    } else if (state == State.LIMITING && now >= probeAt && isWorthProbing(now)) {
      state = State.PROBING;
      probeAt = now + windows(WINDOWS_BETWEEN_PROBES);
      share = baseline.probeShare(steering.recent().budget());
    }
    Window closed = window;
    window = new Window(now, state == State.PROBING);
    judge(closed, now);
  }

  /** Misses may hide a queue, and a baseline that shows one or holds the limit down may be old. */
  private boolean isWorthProbing(double now) {
    boolean doubt =
        baseline.usual().hasMisses()
            || steering.showsQueue()
            || steering.recent().latency() > target();
    return baseline.isKnown() && doubt && limit >= 2 && isInUse(now);
  }

  private void judge(Window ended, double now) {
    Sample seen = ended.calls;
    if (ended.pending > 0 || !seen.hasSpread() || !teaches(ended)) {
      return;
    }
    if (seen.missed() == 0) {
      steering.recent().forgetMisses(); // Among few answers, they would take long to fade.
    }
    boolean well = baseline.isKnown() && seen.compare(baseline.usual()) <= 0;
    boolean idle = ended.openedAt - reachedAt > windows(IDLE_WINDOWS);
    proven |= well && ended.limited && ended.openedAt > steersFrom;
    double loadBefore = baseline.heavyLoad();
    double latencyBefore = baseline();
    Finding finding = baseline.learn(ended);
    harmfulWindows = finding == Finding.HARM && !isInUse(now) ? harmfulWindows + 1 : 0;
    if (harmfulWindows >= HARMFUL_WINDOWS) {
      double fit = Math.max(steering.fittingLoad(), Steering.DEEPEST_CUT * seen.load());
      proven = false;
      limitTo(Math.min(ceiling - 1, fit), now);
      probeAt = now;
      nextWindow(now);
    } else if (finding == Finding.NOT_LOAD) {
      undoCuts(loadBefore, now);
      // Slower calls need more permits, so the search for them begins at once.
      steering.setFullLoad(limit * Math.min(1, latencyBefore / baseline()));
    } else if (finding == Finding.MOVED) {
      probeAt = now;
    } else if (well && idle && (!proven || seen.load() > steering.fullLoad())) {
      setLimit(ceiling);
    }
  }

  /** Does what time alone does. */
  private void advance(double now) {
    if (now - activeAt > LULL * Math.max(1, timeout)) {
      startAfresh(now);
    }
    // A drain goes on only while calls end that say something about the validators.
    if (state != State.DRAINING) {
      activeAt = now;
      if (stall.isOn(now, isUncheckedSurge())) {
        beginDrain(now);
      }
    }
    if (state == State.DRAINING) {
      share = drain.share(limit, now);
    } else if (state == State.LIMITING) {
      share = Math.min(1, share + RAMP * Math.max(0, now - steersFrom) / roundTrip());
      setLimit(now - reachedAt > MEMORY_SECONDS ? ceiling : limit);
    }
    steersFrom = share < 1 ? now : steersFrom;
  }

  private void beginDrain(double now) {
    drain.begin(now, load);
    proven |= drain.isForBacklog();
    limitTo(Math.min(ceiling - 1, drain.limitToResumeAt(limit, load)), now);
    steering.setFullLoad(Math.min(limit, steering.fittingLoad()));
    state = State.DRAINING;
  }

  /** Ends a drain or a probe, and forgets the calls so far. The limit and the baseline stay. */
  private void startAfresh(double now) {
    if (state == State.DRAINING) {
      drain.end(now);
      share = Math.min(1, share);
      probeAt = now;
    }
    state = state == State.OPEN ? State.OPEN : State.LIMITING;
    learnsFrom = now;
    steersFrom = now;
    harmfulWindows = 0;
    window = new Window(now, false);
    stall.forgetCalls();
    steering.forgetCalls();
    baseline.forgetCalls();
  }

  private void undoCuts(double loadBefore, double now) {
    limitTo(proven ? Math.max(limit, loadBefore) : ceiling, now);
  }

  private void limitTo(double wanted, double now) {
    state = State.LIMITING;
    setLimit(wanted);
    steering.setFullLoad(limit);
    reachedAt = now;
  }

  private void setLimit(double wanted) {
    limit = Math.max(1, Math.min(ceiling, wanted));
    if (limit == ceiling) {
      state = State.OPEN;
      share = 1;
      proven = false;
      baseline.resetTarget();
    }
  }

  private boolean teaches(Window calls) {
    return state != State.DRAINING && calls.openedAt >= learnsFrom;
  }

  private boolean isInUse(double now) {
    return state != State.OPEN && now - reachedAt < windows(IN_USE_WINDOWS);
  }

  /** With no limit to bound its backlog, a surge cannot be left until calls time out. */
  private boolean isUncheckedSurge() {
    return state == State.OPEN && drain.isSurge(load);
  }

  /** The seconds that so many windows take. */
  private double windows(double count) {
    return count * Math.max(WINDOW_SECONDS, WINDOW_ROUND_TRIPS * roundTrip());
  }

  private double roundTrip() {
    return steering.recent().hasAnswers() ? steering.recent().latency() : timeout;
  }
}
