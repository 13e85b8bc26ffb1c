package dev.checkgate.admission;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.time.Duration;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/**
 * Takes a check through the bulkhead, and lets it wait a little when that is full.
 *
 * <p>A burst is served in order. Once checks are being turned away, the newest goes first: not all
 * can be served, and it has the most time left. The room shares the lock of its {@link Slots}.
 */
public final class WaitingRoom implements Checker {
  private static final Mono<Outcome> FULL =
      Mono.just(new Outcome.Refused(Reason.OVERLOADED, "No slot came free in time."));
  private static final Mono<Outcome> TOO_SHORT =
      Mono.just(new Outcome.Refused(Reason.TIMEOUT, "The caller's deadline is too short to meet."));
  private static final int MIN_SEATS = 1000;

  private final Slots slots;
  private final long maxWaitNanos;
  private final int seats;
  private final Checker next;

  /** Oldest first. */
  private final ArrayDeque<Waiter> queue = new ArrayDeque<>();

  /** Free slots that are kept for checks on their way to the bulkhead. */
  private int promised;

  private boolean newestFirst;

  /** Until this time slots count as scarce, because a check has just found none. */
  private long scarceUntil = Long.MIN_VALUE;

  public WaitingRoom(Slots slots, Duration maxWait, Checker next) {
    this.slots = slots;
    this.maxWaitNanos = maxWait.toNanos();
    this.seats = Math.max(MIN_SEATS, slots.ceiling());
    this.next = next;
  }

  public int waiting() {
    synchronized (slots) {
      return queue.size();
    }
  }

  @Override
  public Mono<Outcome> check(Call call) {
    Deadline deadline = call.deadline();
    long patience;
    synchronized (slots) {
      long now = deadline.now();
      long spare = deadline.remaining() - slots.neededNanos();
      boolean free = slots.free() > promised;
      // Such a check would free its slot early, and leave the validator its work all the same.
      if (spare <= 0 && deadline.shortenedByCaller() && (!free || now < scarceUntil)) {
        return TOO_SHORT;
      }
      if (!free) {
        slots.reached(deadline, now);
        scarceUntil = now + deadline.slaNanos();
        free = slots.free() > promised; // That lifts a limit which has long been unused.
      }
      if (free && queue.isEmpty()) {
        promised++;
        newestFirst = false;
        return enter(call);
      }
      patience = Math.min(maxWaitNanos, spare);
      if (patience <= 0 || queue.size() >= seats) {
        return FULL;
      }
    }
    return Mono.<Boolean>create(sink -> new Waiter(call, sink).sit(patience))
        .flatMap(admitted -> admitted ? enter(call) : FULL);
  }

  /** Takes the slot that was promised. */
  private Mono<Outcome> enter(Call call) {
    Stay stay = new Stay(call);
    return Mono.defer(stay::begin)
        .transform(slots.operator())
        .onErrorResume(BulkheadFullException.class, cutMeanwhile -> FULL)
        .doOnNext(stay::record)
        .doFinally(signal -> stay.end());
  }

  /** Hands free slots to waiting checks, each on its own loop. */
  private void admitWaiters() {
    for (Waiter waiter = nextToAdmit(); waiter != null; waiter = nextToAdmit()) {
      waiter.call.deadline().loop().schedule(waiter::admit);
    }
  }

  private @Nullable Waiter nextToAdmit() {
    synchronized (slots) {
      if (slots.free() <= promised || queue.isEmpty()) {
        return null;
      }
      promised++;
      return newestFirst ? queue.pollLast() : queue.pollFirst();
    }
  }

  private void dropPromise() {
    synchronized (slots) {
      promised--;
    }
  }

  /** One check's time in the bulkhead. */
  private final class Stay {
    private final Call call;
    private long admittedAt;
    private int inFlight; // Zero until it has the slot.

    Stay(Call call) {
      this.call = call;
    }

    Mono<Outcome> begin() {
      admittedAt = call.deadline().now();
      boolean othersWait;
      synchronized (slots) {
        promised--;
        inFlight = slots.inFlight();
        othersWait = !queue.isEmpty();
      }
      if (othersWait) {
        admitWaiters(); // Until now, this check was counted both as promised and as in flight.
      }
      return next.check(call);
    }

    void record(Outcome outcome) {
      slots.record(call, outcome.health(), admittedAt, inFlight);
    }

    void end() {
      if (inFlight == 0) {
        dropPromise();
      }
      admitWaiters();
    }
  }

  /** One check's time in the queue. All of it runs on the check's loop. */
  private final class Waiter {
    private final Call call;
    private final MonoSink<Boolean> admitted;
    private final long since;
    private @Nullable Disposable timer;
    private boolean gone;

    Waiter(Call call, MonoSink<Boolean> admitted) {
      this.call = call;
      this.admitted = admitted;
      this.since = call.deadline().now();
    }

    void sit(long patience) {
      synchronized (slots) {
        queue.addLast(this);
      }
      timer = call.deadline().loop().schedule(this::giveUp, patience, NANOSECONDS);
      admitted.onCancel(this::cancel);
      admitWaiters(); // A slot may have come free on another loop just now.
    }

    void admit() {
      if (gone) {
        dropPromise();
        admitWaiters();
      } else {
        leave();
        admitted.success(true);
      }
    }

    private void giveUp() {
      synchronized (slots) {
        if (!queue.remove(this)) {
          return; // It has been promised a slot.
        }
        newestFirst = true;
      }
      timer = null;
      leave();
      admitted.success(false);
    }

    private void cancel() {
      synchronized (slots) {
        queue.remove(this);
      }
      leave();
    }

    private void leave() {
      if (!gone) {
        gone = true;
        call.trace().waited(call.deadline().now() - since);
        if (timer != null) {
          timer.dispose();
        }
      }
    }
  }
}
