package dev.checkgate.admission;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Timeline;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Scheduler;

/**
 * The checks that the bulkhead refused and that wait to try again. They hold no thread.
 *
 * <p>A burst is served in order. Once checks wait in vain, the newest goes first: not all can be
 * served, and it has the most time left.
 */
public final class WaitQueue {
  private static final int LEAST_CAPACITY = 1000;

  private final Permits permits;
  private final int capacity;

  /** Oldest first. */
  private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();

  private volatile int size;
  private volatile boolean newestFirst;

  public WaitQueue(Permits permits) {
    this.permits = permits;
    this.capacity = Math.max(LEAST_CAPACITY, permits.ceiling());
  }

  public int size() {
    return size;
  }

  /**
   * Emits true when a permit has come free, or false when the time is up or the queue is full.
   *
   * @param again whether the check was woken before and lost the permit; it then keeps its turn
   */
  Mono<Boolean> await(Call call, long nanos, boolean again) {
    return Mono.create(
        sink -> {
          var waiter = new Waiter(call.deadline().loop(), sink);
          if (!add(waiter, again)) {
            sink.success(false);
            return;
          }
          waiter.start(nanos, Timeline.of(sink.contextView(), call).beginWait());
          wakeNext(); // A permit may have come free on another loop just now.
        });
  }

  /** If a permit is free, lets the next check try for it, on that check's own loop. */
  void wakeNext() {
    if (size == 0) {
      if (newestFirst && permits.hasFree()) {
        newestFirst = false;
      }
    } else if (permits.hasFree()) {
      Waiter next = poll();
      if (next != null) {
        next.loop.schedule(next::wake);
      }
    }
  }

  private synchronized boolean add(Waiter waiter, boolean again) {
    if (waiters.size() >= capacity) {
      return false;
    }
    if (again && !newestFirst) {
      waiters.addFirst(waiter);
    } else {
      waiters.addLast(waiter);
    }
    size = waiters.size();
    return true;
  }

  private synchronized @Nullable Waiter poll() {
    Waiter next = newestFirst ? waiters.pollLast() : waiters.pollFirst();
    size = waiters.size();
    return next;
  }

  private synchronized boolean remove(Waiter waiter) {
    boolean removed = waiters.remove(waiter);
    size = waiters.size();
    return removed;
  }

  /** One check's wait. Its methods run on the check's loop. */
  private final class Waiter {
    private final Scheduler loop;
    private final MonoSink<Boolean> sink;
    private Disposable cleanUp = Disposables.disposed();
    private boolean cancelled;

    Waiter(Scheduler loop, MonoSink<Boolean> sink) {
      this.loop = loop;
      this.sink = sink;
    }

    void start(long nanos, Timeline.Span span) {
      cleanUp = Disposables.composite(loop.schedule(this::expire, nanos, NANOSECONDS), span::end);
      sink.onCancel(this::cancel);
    }

    void wake() {
      cleanUp.dispose();
      if (cancelled) {
        wakeNext();
      } else {
        sink.success(true);
      }
    }

    private void expire() {
      // If it is no longer queued, it is about to be woken.
      if (remove(this)) {
        newestFirst = true;
        cleanUp.dispose();
        sink.success(false);
      }
    }

    private void cancel() {
      cancelled = true;
      remove(this);
      cleanUp.dispose();
    }
  }
}
