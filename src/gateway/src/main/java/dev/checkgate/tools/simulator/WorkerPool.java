package dev.checkgate.tools.simulator;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.LongConsumer;
import reactor.core.scheduler.Scheduler;

/**
 * Workers behind a first-in, first-out queue, on one event loop. Like most servers, it finishes
 * work whose caller has left, which is what makes overload expensive.
 */
final class WorkerPool {
  static final int QUEUE_LIMIT = 50_000;

  private final Behaviour behaviour;
  private final Scheduler loop;
  private final Queue<LongConsumer> waiting = new ArrayDeque<>();
  private boolean started;
  private int workers;
  private int busy;
  private int peak;

  WorkerPool(Behaviour behaviour, Scheduler loop) {
    this.behaviour = behaviour;
    this.loop = loop;
    this.workers = behaviour.workers().steps().get(0).count();
  }

  /** Calls {@code done} with the nanoseconds of work, or returns false if the queue is full. */
  boolean submit(LongConsumer done) {
    if (!started) {
      started = true;
      for (var step : behaviour.workers().steps()) {
        loop.schedule(() -> resize(step.count()), step.from().toNanos(), NANOSECONDS);
      }
    }
    if (waiting.size() >= QUEUE_LIMIT) {
      return false;
    }
    waiting.add(done);
    peak = Math.max(peak, busy + waiting.size());
    dispatch();
    return true;
  }

  /** The most checks held at once, working or queued. */
  int peak() {
    return peak;
  }

  private void resize(int count) {
    workers = count;
    dispatch();
  }

  private void dispatch() {
    while (!waiting.isEmpty() && (workers == 0 || busy < workers)) {
      LongConsumer done = waiting.remove();
      long work = behaviour.latency().drawNanos();
      busy++;
      loop.schedule(
          () -> {
            busy--;
            dispatch();
            done.accept(work);
          },
          work,
          NANOSECONDS);
    }
  }
}
