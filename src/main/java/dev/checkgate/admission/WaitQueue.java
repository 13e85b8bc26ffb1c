package dev.checkgate.admission;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Standing;
import dev.checkgate.check.Timeline;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Scheduler;

/**
 * The checks that the bulkhead refused and that wait to try again. They hold no thread. {@link
 * FairQueue} decides their order, and this class adds the lock, the timers and the waking.
 */
public final class WaitQueue {
  private static final int LEAST_CAPACITY = 1000;

  /** Permits come free unevenly, so this many more may wait than the mean rate would serve. */
  private static final int SLACK = 8;

  private final Permits permits;

  private final FairQueue<Waiter> order = new FairQueue<>();
  private final TimeoutBlame blame = new TimeoutBlame();

  /** The checks that have been told of a free permit, and have not yet tried for it. */
  private int woken;

  // Copies of its state, so that a check takes no lock while nothing waits.
  private volatile int waiting;
  private volatile int pending;
  private volatile boolean overloaded;

  public WaitQueue(Permits permits) {
    this.permits = permits;
  }

  public int size() {
    return waiting;
  }

  /** Runs a call under a permit that no check is waiting for. Completes empty if there is none. */
  public Mono<Outcome> withSparePermit(Mono<Outcome> call) {
    return Mono.defer(() -> pending == 0 && permits.hasFree() ? withPermit(call) : Mono.empty())
        .onErrorComplete(BulkheadFullException.class);
  }

  /** Fails with a {@link BulkheadFullException} if Resilience4j's operator has no permit. */
  Mono<Outcome> withPermit(Mono<Outcome> call) {
    return call.transform(permits.operator()).doFinally(signal -> wakeNext());
  }

  /** Whether a new check that took a free permit might take it out of its turn. */
  boolean hasOthersThan(Standing standing) {
    if (pending == 0) {
      return false;
    }
    synchronized (this) {
      return order.hasOthersThan(standing);
    }
  }

  /**
   * Charges a named caller for a permit, from now until the returned function is given how the call
   * ended. That returns what the limit is to learn from it.
   */
  UnaryOperator<Health> charge(Call call) {
    if (call.standing().caller() == null) {
      return UnaryOperator.identity();
    }
    double since = call.deadline().now() / 1e9;
    FairQueue<Waiter>.Hold hold;
    synchronized (this) {
      hold = order.hold(call.standing());
    }
    return health -> {
      double held = call.deadline().now() / 1e9 - since;
      synchronized (this) {
        order.release(hold, held);
        return blame.isOwn(hold.lane.timeouts, health, since, held) ? Health.UNKNOWN : health;
      }
    };
  }

  /**
   * Emits true when a permit has come free, or false when the time is up or the check has no
   * chance. The subscriber must try for the permit at once.
   *
   * @param maxWaitNanos the longest that any check waits
   * @param again whether the check was woken before and lost the permit
   */
  Mono<Boolean> await(Call call, long nanos, long maxWaitNanos, boolean again) {
    return Mono.create(
        sink -> {
          var waiter = new Waiter(call.deadline().loop(), sink);
          Waiter last = waiter.enter(call.standing(), again, maxWaitNanos);
          if (waiter.equals(last)) {
            waiter.end(false);
            return;
          }
          waiter.start(nanos, Timeline.of(sink.contextView(), call).beginWait());
          if (last != null) {
            last.loop.schedule(() -> last.end(false));
          }
          wakeNext(); // A permit may have come free on another loop just now.
        });
  }

  /** If a permit is free, lets the next check try for it, on that check's own loop. */
  void wakeNext() {
    if ((waiting > 0 || overloaded) && permits.hasFree()) {
      Waiter next = poll();
      if (next != null) {
        next.loop.schedule(() -> next.end(true));
      }
    }
  }

  private synchronized @Nullable Waiter poll() {
    // One that is already on its way must not lose its permit to a later one.
    if (permits.available() <= woken) {
      return null;
    }
    Waiter next = order.pollFirst();
    if (next == null) {
      order.endOverload();
    } else {
      woken++;
    }
    publish();
    return next;
  }

  private void publish() {
    waiting = order.waiting();
    pending = order.pending();
    overloaded = order.isOverloaded();
  }

  /** One check's wait. Its methods run on the check's loop. */
  private final class Waiter {
    private final Scheduler loop;
    private final MonoSink<Boolean> sink;
    private FairQueue<Waiter>.@Nullable Lane lane;
    private Disposable cleanUp = Disposables.disposed();

    Waiter(Scheduler loop, MonoSink<Boolean> sink) {
      this.loop = loop;
      this.sink = sink;
    }

    /** Returns the check that must make room, which may be this one. */
    @Nullable Waiter enter(Standing standing, boolean again, long maxWaitNanos) {
      synchronized (WaitQueue.this) {
        lane = order.enter(standing, this, again);
        int capacity = Math.max(LEAST_CAPACITY, permits.ceiling());
        // Under overload, a check behind more than one wait can serve would wait in vain.
        double room = order.isOverloaded() ? permits.releasesIn(maxWaitNanos) + SLACK : capacity;
        boolean full = order.waiting() > Math.min(room, capacity) || order.isShutOut(lane);
        Waiter last = full ? order.pollLast() : null;
        publish();
        return last;
      }
    }

    void start(long nanos, Timeline.Span span) {
      cleanUp =
          Disposables.composite(loop.schedule(() -> giveUp(true), nanos, NANOSECONDS), span::end);
      sink.onCancel(() -> giveUp(false));
    }

    private void giveUp(boolean inVain) {
      boolean lent;
      synchronized (WaitQueue.this) {
        // If it is no longer queued, its end is already scheduled.
        if (!order.remove(Objects.requireNonNull(lane), this)) {
          return;
        }
        lent = inVain && order.tryBorrow(lane, permits.limit() + SLACK);
        if (lent) {
          woken++;
        } else if (inVain) {
          order.noteRefusal(lane);
        }
      }
      if (lent) {
        permits.lend();
      }
      end(lent);
    }

    /** Runs once, after the check has been taken out of the order. A cancelled sink ignores it. */
    void end(boolean itsTurn) {
      cleanUp.dispose();
      sink.success(itsTurn);
      synchronized (WaitQueue.this) {
        order.leave(Objects.requireNonNull(lane));
        woken -= itsTurn ? 1 : 0;
        publish();
      }
      wakeNext();
    }
  }
}
