package dev.checkgate.limit;

import static java.util.Objects.requireNonNull;

import dev.checkgate.check.Health;
import dev.checkgate.limit.Baseline.Finding;

/**
 * The rule that docs/adaptive-limit.md explains. This class moves between the {@link State}s.
 * {@link Baseline} judges each window of calls, {@link Steering} moves the limit with each call,
 * and {@link Stall} says when answers have stopped.
 */
public final class AdaptiveLimit implements Limit {
  private static final double NEVER = Double.NEGATIVE_INFINITY;

  /** A window lasts one and a half round trips, or longer to reach these. */
  private static final double WINDOW_SECONDS = 0.3;

  private static final int WINDOW_CALLS = 16;

  /** Harm in so many windows in a row starts limiting. One pause of the gateway cannot cause it. */
  private static final int PATIENCE = 3;

  private static final int WINDOWS_BETWEEN_PROBES = 12;

  /** The shares of the limit that a probe lets through at most, and a drain at least. */
  private static final double PROBE = 0.85;

  private static final double TRICKLE = 0.08;

  /** A limit that no check has reached for this long is forgotten. */
  private static final double MEMORY_SECONDS = 60;

  // In timeouts: the work in flight that is a surge, how soon a second stall is a relapse, and how
  // long a drain lasts before a breaker may open.
  private static final double SURGE = 1.8;
  private static final double RELAPSE = 8;
  private static final double HANG_TIME = 1.3;
  private static final double BACKLOG_TIME = 20;

  private final int ceiling;
  private final double timeout;
  private final Baseline baseline = new Baseline();
  private final Steering steering = new Steering(baseline);
  private Stall stall = new Stall();
  private Window window = new Window(NEVER, false);
  private State state = State.OPEN;
  private double limit;
  private int load;
  private int harmfulWindows;

  /** The share of the limit that is let through. */
  private double share = 1;

  /** Calls sent before the first time teach nothing, and before the second do not steer. */
  private double startedAt = NEVER;

  private double heldAt = NEVER;
  private double reachedAt = NEVER;
  private double activeAt = NEVER;
  private double drainedAt = NEVER;
  private double resumedAt = NEVER;
  private double probeAt = NEVER;

  /** Whether the validator has really been full, so that the limit is worth remembering. */
  private boolean proven;

  /**
   * Of a drain: whether a backlog rather than a hang caused it, and whether all breakers are open.
   */
  private boolean backlog;

  private boolean leftToBreakers;

  /**
   * @param timeout the longest that a call can take, in seconds
   */
  public AdaptiveLimit(int ceiling, double timeout) {
    this.ceiling = ceiling;
    this.limit = ceiling;
    this.timeout = timeout;
  }

  @Override
  public int limit() {
    return leftToBreakers ? ceiling : (int) Math.max(1, limit * share);
  }

  @Override
  public State state() {
    return state;
  }

  @Override
  public double baseline() {
    return baseline.usual.latency();
  }

  @Override
  public double target() {
    return baseline.target(steering.recent.budget());
  }

  @Override
  public void reached(double now) {
    advance(now);
    heldAt = isInUse(now) ? heldAt : now; // Calls sent far below the limit say nothing about it.
    reachedAt = now;
    window.limited |= state != State.OPEN;
  }

  @Override
  public void begin(Ticket call) {
    double now = call.sentAt;
    load = call.load;
    advance(now);
    // The first windows are short, to see the validator before a queue forms.
    double length = windowSeconds(Math.min(WINDOW_SECONDS, window.openedAt - startedAt));
    if (now - window.openedAt > length && window.sent >= Math.min(WINDOW_CALLS, 2 * limit)) {
      nextWindow(now);
    }
    call.window = window;
    window.sent++;
    window.pending++;
    stall.watch(call);
  }

  @Override
  public void end(Ticket call, Health health, double now) {
    double latency = Math.max(1e-6, now - call.sentAt); // A coarse clock can give zero.
    boolean counts =
        switch (health) {
          case HEALTHY, OVERLOADED -> true;
          case TIMED_OUT -> latency > (baseline.isKnown() ? baseline() : timeout / 2);
          case FAILED, UNKNOWN -> false;
        };
    // A stall needs more: calls that had the time which the slowest answers take.
    call.excused =
        !counts
            || health == Health.OVERLOADED
            || (health == Health.TIMED_OUT
                && latency < Math.min(baseline.usual.tail(), 0.9 * timeout));
    if (health == Health.HEALTHY) {
      stall.answered(call, latency, baseline.usual, isFlooded());
      if (state == State.DRAINING && call.sentAt >= drainedAt) {
        resume(now);
      }
    }
    advance(now);
    activeAt = counts ? now : activeAt;
    Window own = requireNonNull(call.window);
    own.pending--;
    if (counts && teaches(own)) {
      own.calls.add(call, health, latency);
      steering.add(call, health, latency);
      boolean informed = baseline.isKnown() && steering.recent.answers > 0;
      if (informed && isInUse(now) && call.sentAt >= heldAt) {
        setLimit(steering.nudge(limit, call, health, latency));
      }
    }
    if (!own.equals(window)) {
      judge(own, now);
    } else if (state == State.PROBING && baseline.learnRejections(own)) {
      undoCuts(baseline.heavy.load(), now);
      startAfresh(now);
    }
  }

  @Override
  public boolean isExhausted(double now) {
    double patience = (backlog ? BACKLOG_TIME : HANG_TIME) * timeout;
    return leftToBreakers || (state == State.DRAINING && now - drainedAt > patience);
  }

  @Override
  public void validatorLost(boolean noneLeft) {
    leftToBreakers = noneLeft && state == State.DRAINING;
    if (state != State.DRAINING && !proven) {
      setLimit(ceiling);
    }
  }

  private void nextWindow(double now) {
    // Misses may hide a queue, and a baseline that shows one may be out of date.
    boolean doubt = baseline.isKnown() && (baseline.usual.hasMisses() || steering.showsQueue());
    if (state == State.PROBING) {
      state = State.LIMITING;
    } else if (state == State.LIMITING && now >= probeAt && doubt && limit >= 2 && isInUse(now)) {
      state = State.PROBING;
      probeAt = now + WINDOWS_BETWEEN_PROBES * windowSeconds(WINDOW_SECONDS);
      // Deep enough to empty a short queue with room to spare, and by at least one permit.
      double queue = baseline.shortQueue(steering.recent.budget());
      share = Math.min(PROBE, 1 - 1.6 * queue / (queue + baseline() + baseline.usual.waste()));
      share = Math.min(share, (Math.floor(limit) - 0.5) / limit);
    }
    Window closed = window;
    window = new Window(now, state == State.PROBING);
    judge(closed, now);
  }

  private void judge(Window ended, double now) {
    Sample seen = ended.calls;
    if (ended.pending > 0 || seen.answers < 2 || !teaches(ended)) {
      return;
    }
    if (seen.missed() == 0) {
      steering.recent.forgetMisses(); // Among few answers, they would take long to fade.
    }
    boolean well = baseline.isKnown() && seen.compare(baseline.usual) <= 0;
    boolean unused = ended.openedAt - reachedAt > PATIENCE * windowSeconds(WINDOW_SECONDS);
    proven |= well && ended.limited && ended.openedAt > heldAt;
    double loadBefore = baseline.heavy.load();
    double latencyBefore = baseline();
    Finding finding = baseline.learn(ended);
    harmfulWindows = finding == Finding.HARM && !isInUse(now) ? harmfulWindows + 1 : 0;
    if (harmfulWindows >= PATIENCE) {
      double fit = Math.max(steering.fittingLoad(), Steering.DEEPEST_CUT * seen.load());
      proven = false;
      limitTo(Math.min(ceiling - 1, fit), now);
      probeAt = now;
      nextWindow(now);
    } else if (finding == Finding.NOT_LOAD) {
      undoCuts(loadBefore, now);
      steering.fullAt *= Math.min(1, latencyBefore / baseline()); // Slower calls need more permits.
    } else if (finding == Finding.MOVED) {
      probeAt = now;
    } else if (well && unused && (!proven || seen.load() > steering.fullAt)) {
      setLimit(ceiling);
    }
  }

  /** Does what time alone does. */
  private void advance(double now) {
    if (now - activeAt > 2 * Math.max(1, timeout)) { // After a lull, a backlog has gone.
      if (state == State.DRAINING) {
        resume(now);
      }
      startAfresh(now);
    }
    // A drain goes on only while calls end that say something about the validators.
    activeAt = state == State.DRAINING ? activeAt : now;
    if (state != State.DRAINING && stall.isOn(now, baseline.usual, timeout, isFlooded())) {
      drain(now);
    } else if (state == State.LIMITING) {
      // Load returns over half a round trip, or its calls would queue in waves ever after.
      share = Math.min(1, share + 2 * Math.max(0, now - heldAt) / roundTrip());
      setLimit(now - reachedAt > MEMORY_SECONDS ? ceiling : limit);
    }
    heldAt = share < 1 ? now : heldAt;
  }

  /** Also picks the limit to come back to, which is measured only if the validator was full. */
  private void drain(double now) {
    Sample last = steering.recent;
    boolean relapse = now - resumedAt < RELAPSE * timeout;
    backlog = relapse || isSurge(last) || isFlooded();
    proven |= backlog;
    boolean slower = last.latency() - baseline() > (timeout - baseline()) / 25;
    double fit = last.answers >= 2 ? steering.fittingLoad() : ceiling;
    double guess = Math.max(1.2 * last.load() + 3, Math.min(limit, load) / 3);
    boolean full = last.answers >= 2 && (relapse || (backlog && slower));
    limitTo(Math.min(Math.min(limit, ceiling - 1), full ? fit : guess), now);
    steering.fullAt = Math.min(limit, fit);
    state = State.DRAINING;
    // A breaker needs about four calls at a time to see a hang promptly.
    share = Math.max(TRICKLE, Math.min(0.25, 4 / limit));
    drainedAt = now;
  }

  private void resume(double now) {
    state = State.LIMITING;
    leftToBreakers = false;
    resumedAt = now;
    reachedAt = now;
    probeAt = now;
    startAfresh(now);
  }

  private void startAfresh(double now) {
    startedAt = now;
    heldAt = now;
    harmfulWindows = 0;
    window = new Window(now, false);
    state = state == State.PROBING ? State.LIMITING : state;
    stall = new Stall();
    steering.recent = new Sample();
    baseline.compareWith(new Sample());
  }

  private void undoCuts(double loadBefore, double now) {
    limitTo(proven ? Math.max(limit, loadBefore) : ceiling, now);
  }

  private void limitTo(double wanted, double now) {
    state = State.LIMITING;
    setLimit(wanted);
    steering.fullAt = limit;
    reachedAt = now;
  }

  private void setLimit(double wanted) {
    limit = Math.max(1, Math.min(ceiling, wanted));
    if (limit == ceiling) {
      state = State.OPEN;
      share = 1;
      proven = false;
      baseline.worthwhile = 0;
    }
  }

  private boolean teaches(Window calls) {
    return state != State.DRAINING && calls.openedAt >= startedAt;
  }

  private boolean isInUse(double now) {
    return state != State.OPEN && now - reachedAt < 1.6 * windowSeconds(WINDOW_SECONDS);
  }

  /** Whether more is in flight than a hang or a slowdown could pile up at the usual rate. */
  private boolean isFlooded() {
    return state == State.OPEN && isSurge(baseline.usual);
  }

  private boolean isSurge(Sample pace) {
    return pace.answers >= 2 && load * pace.latency() / pace.load() > SURGE * timeout;
  }

  private double roundTrip() {
    return steering.recent.answers == 0 ? timeout : steering.recent.latency();
  }

  private double windowSeconds(double least) {
    return Math.max(least, 1.5 * roundTrip());
  }
}
