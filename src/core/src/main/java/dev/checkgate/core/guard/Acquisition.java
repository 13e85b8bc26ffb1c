package dev.checkgate.core.guard;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.Standing;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;

/**
 * One check's way to a permit. It is a subscription of its own, because a sink would drop a permit
 * that crosses a cancel, and nobody would then end it.
 */
final class Acquisition implements Subscription {
  private static final Disposable NO_TIMER = Disposables.disposed();

  final Deadline deadline;
  final Standing standing;
  final long maxWaitNanos;

  private final @Nullable RateLimit rateLimit;
  private final Permits permits;
  private final CoreSubscriber<? super Permit> subscriber;
  private final AtomicBoolean requested = new AtomicBoolean();

  private volatile Disposable timer = NO_TIMER;
  private volatile boolean waits;
  private volatile boolean cancelled;

  /** Its place while it waits. The wait queue's lock guards it. */
  FairQueue<Acquisition>.@Nullable Lane lane;

  Acquisition(
      Guard guard,
      Deadline deadline,
      Standing standing,
      CoreSubscriber<? super Permit> subscriber) {
    this.rateLimit = guard.rateLimit();
    this.permits = guard.permits();
    this.deadline = deadline;
    this.standing = standing;
    this.maxWaitNanos = guard.maxWait().toNanos();
    this.subscriber = subscriber;
  }

  @Override
  public void request(long count) {
    if (cancelled || requested.getAndSet(true)) {
      return;
    }
    if (rateLimit != null && !rateLimit.admits(standing)) {
      refuse(Cause.RATE_LIMIT);
      return;
    }
    permits.wake(deadline);
    // Such a check would give up its permit early, and leave the validator its work all the same.
    boolean hopeless = deadline.shortenedByCaller() && permits.spareNanos(deadline) <= 0;
    if (!(hopeless && permits.areScarce(deadline.now())) && tookFreePermit()) {
      return;
    }
    if (hopeless) {
      refuse(Cause.SHORT_DEADLINE);
      return;
    }
    // That lifts a limit which has long been unused.
    permits.reached(deadline);
    if (!tookFreePermit()) {
      await(Math.min(maxWaitNanos, permits.spareNanos(deadline)));
    }
  }

  private boolean tookFreePermit() {
    Permit permit = permits.queue.tryPass(this);
    if (permit != null) {
      grant(permit);
    }
    return permit != null;
  }

  private void await(long nanos) {
    waits = nanos > 0;
    if (!waits || !permits.queue.add(this)) {
      refuse(permits.shortage());
      return;
    }
    // If the wait ends before this is set, the timer finds nothing to do.
    timer = deadline.scheduler().schedule(this::expire, nanos, NANOSECONDS);
    permits.queue.dispatch(); // A permit may have come free on another thread just now.
  }

  private void expire() {
    permits.wake(deadline);
    permits.queue.expire(this);
  }

  /** It has left the queue, or was never in it. */
  void grant(Permit permit) {
    timer.dispose();
    if (cancelled) {
      permit.end(Health.UNKNOWN);
      return;
    }
    permit.begin(standing);
    subscriber.onNext(permit);
    subscriber.onComplete();
  }

  void refuse(Cause cause) {
    timer.dispose();
    if (!cancelled) {
      subscriber.onError(new RefusedException(cause));
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
    if (waits) {
      timer.dispose();
      permits.queue.remove(this);
    }
  }
}
