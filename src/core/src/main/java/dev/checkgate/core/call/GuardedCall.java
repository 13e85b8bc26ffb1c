package dev.checkgate.core.call;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.Standing;
import dev.checkgate.core.guard.Breaker;
import dev.checkgate.core.guard.Breaker.Alternative;
import dev.checkgate.core.guard.Breaker.Pass;
import dev.checkgate.core.guard.Guard;
import dev.checkgate.core.guard.Permit;
import dev.checkgate.core.metrics.Result;
import dev.checkgate.core.metrics.Result.Kind;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * One call, from asking for its permit to its end. It can end on any thread, by an answer, a cancel
 * or its timeout, and only the first of these counts.
 */
public final class GuardedCall extends Timers.Timer {
  final Protection owner;

  private final Guard guard;
  private final Timers timers;
  private final Deadline deadline;
  private final Standing standing;
  private final Function<Throwable, Health> judge;
  private final AtomicBoolean ended = new AtomicBoolean();

  // These are set before anything can end an admitted call.
  private @Nullable Permit permit;
  private Pass pass = Pass.REFUSED;
  private long sentAt;

  /** What the head of an answer said, while nobody has asked for its body. */
  private volatile @Nullable Health unread;

  private Consumer<RefusedException> onTimeout = refusal -> {};
  private boolean timeoutTold;

  /** The refusal, once time has run out. */
  volatile @Nullable RefusedException timeout;

  GuardedCall(
      Protection owner,
      Guard guard,
      Deadline deadline,
      Standing standing,
      Function<Throwable, Health> judge) {
    this.owner = owner;
    this.guard = guard;
    this.timers = owner.timers();
    this.deadline = deadline;
    this.standing = standing;
    this.judge = judge;
  }

  Mono<Permit> acquire() {
    return guard.acquire(deadline, standing);
  }

  /** Starts the timeout, or gives the permit back and returns why the call is not to be made. */
  @Nullable RefusedException start(Permit granted) {
    sentAt = deadline.now();
    long budget = deadline.budgetAt(sentAt);
    pass = budget > 0 ? owner.breaker().tryPass(deadline, sentAt) : Pass.REFUSED;
    if (pass == Pass.REFUSED) {
      granted.end(Health.UNKNOWN);
      return refuse(budget > 0 ? Cause.BREAKER_OPEN : deadline.blame(0));
    }
    permit = granted;
    timers.add(this, sentAt + budget, deadline.scheduler());
    return null;
  }

  /** Counts a call that was not made. */
  RefusedException refuse(Cause cause) {
    long now = deadline.now();
    sentAt = now;
    count(Kind.REFUSED, cause, now);
    return refusal(cause);
  }

  /** Counts a caller who left before the call was made. */
  void withdraw() {
    count(Kind.ABANDONED, null, 0);
  }

  /** Replaces what happens when time runs out. If it already has, that happens at once. */
  public void onTimeout(Consumer<RefusedException> action) {
    RefusedException past;
    synchronized (this) {
      onTimeout = action;
      past = timeoutTold ? timeout : null;
    }
    if (past != null) {
      action.accept(past);
    }
  }

  /** Notes the head of an answer. If its body is never asked for, the validator is not to blame. */
  public void headArrived(Health health) {
    unread = health;
  }

  public void bodyAskedFor() {
    unread = null;
  }

  /** Ends it with the validator's answer. Returns false if it had ended. */
  public boolean end(Health health) {
    return end(health, true);
  }

  /** Ends it with an exception of the application's. Returns false if it had ended. */
  public boolean fail(Throwable error) {
    Health health = Health.UNKNOWN;
    try {
      health = judge.apply(error);
    } catch (RuntimeException bug) {
      error.addSuppressed(bug);
    }
    return end(health, false);
  }

  private boolean end(Health health, boolean answered) {
    if (!takeEnd()) {
      return false;
    }
    long now = deadline.now();
    tellBreaker(health, answered || health == Health.OVERLOADED, now);
    count(Kind.ofAnswer(health, now - deadline.startedAt() <= deadline.slaNanos()), null, now);
    Objects.requireNonNull(permit).end(health);
    return true;
  }

  /** Ends it because its caller has left. */
  public void cancel() {
    if (release()) {
      withdraw();
    }
  }

  /** The same, for a caller who has been counted. */
  boolean release() {
    boolean first = takeEnd();
    if (first) {
      owner.breaker().cutShort(pass, sentAt, deadline.now());
      Objects.requireNonNull(permit).cancel();
    }
    return first;
  }

  @Override
  void fire() {
    if (!takeEnd()) {
      return;
    }
    long now = deadline.now();
    Cause cause = deadline.blame(deadline.budgetAt(sentAt));
    RefusedException refusal = refusal(cause);
    timeout = refusal;
    Health head = unread;
    if (head != null) {
      tellBreaker(head, true, now);
      count(head == Health.HEALTHY ? Kind.ABANDONED : Kind.ofAnswer(head, true), null, now);
      // A healthy answer's latency would be that of its reader.
      Objects.requireNonNull(permit).end(head == Health.HEALTHY ? Health.UNKNOWN : head);
    } else {
      if (cause == Cause.NO_ANSWER) {
        tellBreaker(Health.TIMED_OUT, false, now);
      } else {
        owner.breaker().cutShort(pass, sentAt, now);
      }
      count(Kind.REFUSED, cause, now);
      Objects.requireNonNull(permit).end(Health.TIMED_OUT);
    }
    Consumer<RefusedException> action;
    synchronized (this) {
      timeoutTold = true;
      action = onTimeout;
    }
    action.accept(refusal);
  }

  private boolean takeEnd() {
    boolean first = ended.compareAndSet(false, true);
    if (first) {
      timers.remove(this);
    }
    return first;
  }

  private void tellBreaker(Health health, boolean answered, long now) {
    Breaker breaker = owner.breaker();
    breaker.end(
        pass,
        health,
        answered,
        owner.permits().isClearingBacklog() ? Alternative.LOWER_LIMIT : Alternative.NONE,
        now);
  }

  private void count(Kind kind, @Nullable Cause cause, long now) {
    owner.counts().add(Result.of(standing.priority(), kind, cause));
    if (kind != Kind.ABANDONED) {
      owner.stopwatch.record(now - deadline.startedAt(), sentAt - deadline.startedAt());
    }
  }

  private RefusedException refusal(Cause cause) {
    return new RefusedException(cause, "Guard " + owner.name + ": " + cause.detail());
  }
}
