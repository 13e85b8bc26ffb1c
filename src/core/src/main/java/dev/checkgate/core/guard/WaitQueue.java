package dev.checkgate.core.guard;

import dev.checkgate.core.Health;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/**
 * Hands permits to checks in their turn. Those that wait hold no thread. {@link FairQueue} decides
 * the order, and this class adds the lock, which a check without a named caller takes only while
 * some wait.
 */
final class WaitQueue {
  private static final int LEAST_CAPACITY = 1000;

  /** Permits come free unevenly, so this many more may wait than the mean rate would serve. */
  private static final int SLACK = 8;

  private final Permits permits;
  private final FairQueue<Acquisition> order = new FairQueue<>();
  private final OwnTimeouts ownTimeouts = new OwnTimeouts();

  // Copies of the order's state, to be read without the lock.
  private volatile int waiting;
  private volatile boolean overloaded;

  WaitQueue(Permits permits) {
    this.permits = permits;
  }

  int size() {
    return waiting;
  }

  /** A free permit, unless another check is waiting for it. */
  @Nullable Permit tryPass(Acquisition check) {
    Disposable slot = waiting == 0 ? permits.slots.tryTake() : null;
    return slot == null ? null : permitFor(check, slot);
  }

  /**
   * If the queue is full, the check whose turn would come last goes. Returns false if that is this
   * one.
   */
  boolean add(Acquisition check) {
    Acquisition last;
    synchronized (this) {
      var lane = order.enter(check.standing, check);
      check.lane = lane;
      last =
          order.waiting() > room(check.maxWaitNanos) || order.isShutOut(lane)
              ? order.pollLast()
              : null;
      publish();
    }
    if (last != null && !last.equals(check)) {
      last.deadline.scheduler().schedule(() -> last.refuse(permits.shortage()));
    }
    return !check.equals(last);
  }

  /** Under overload, a check behind more than one wait can serve would wait in vain. */
  private double room(long waitNanos) {
    int capacity = Math.max(LEAST_CAPACITY, permits.ceiling());
    double served = (double) permits.limit() * waitNanos / permits.latency().mean();
    return order.isOverloaded() ? Math.min(capacity, served + SLACK) : capacity;
  }

  /** Gives each free permit to the next check, which goes on with it on its own scheduler. */
  void dispatch() {
    while ((waiting > 0 || overloaded) && permits.slots.hasFree()) {
      Acquisition next;
      Permit permit;
      synchronized (this) {
        if (order.waiting() == 0) {
          order.endOverload();
          publish();
          return;
        }
        Disposable slot = permits.slots.tryTake();
        if (slot == null) {
          return;
        }
        next = order.removeFirst();
        permit = permitFor(next, slot);
        publish();
      }
      next.deadline.scheduler().schedule(() -> next.grant(permit));
    }
  }

  /** A check has waited as long as it can. It may borrow a permit, or else it is refused. */
  void expire(Acquisition check) {
    Disposable slot;
    synchronized (this) {
      var lane = check.lane;
      if (lane == null || !remove(check)) {
        return;
      }
      slot =
          order.tryBorrow(lane, permits.limit() + SLACK)
              ? permits.slots.tryBorrow(permits.ceiling())
              : null;
      if (slot == null) {
        order.noteRefusal(lane);
      }
      publish();
    }
    if (slot == null) {
      check.refuse(permits.shortage());
    } else {
      check.grant(permitFor(check, slot));
    }
  }

  /** Returns false if the check was not waiting. */
  synchronized boolean remove(Acquisition check) {
    boolean removed = check.lane != null && order.remove(check.lane, check);
    publish();
    return removed;
  }

  private Permit permitFor(Acquisition check, Disposable slot) {
    Charge charge = check.standing.caller() == null ? null : new Charge(check);
    return new Permit(permits, slot, check.deadline, charge);
  }

  private void publish() {
    waiting = order.waiting();
    overloaded = order.isOverloaded();
  }

  /** The time for which a named caller holds one permit, which counts against its share. */
  final class Charge {
    private final long since;
    private final FairQueue<Acquisition>.Hold hold;

    private Charge(Acquisition check) {
      since = check.deadline.now();
      synchronized (WaitQueue.this) {
        hold = order.hold(check.standing, permits.latency().mean() / 1e9);
      }
    }

    /** Returns what the limit is to learn from the call. */
    Health settle(Health health, long now) {
      double held = (now - since) / 1e9;
      synchronized (WaitQueue.this) {
        order.release(hold, held);
        return ownTimeouts.isOwn(hold.lane.timeouts, health, since / 1e9, held)
            ? Health.UNKNOWN
            : health;
      }
    }
  }
}
