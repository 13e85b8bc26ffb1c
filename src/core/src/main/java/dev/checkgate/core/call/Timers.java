package dev.checkgate.core.call;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Scheduler;

/**
 * Many timers on one task of a scheduler. A task for each would wake the scheduler's thread for
 * every call, which costs more than all the rest of a guard.
 */
final class Timers {
  /** Something that happens at a time on the scheduler's clock. */
  abstract static class Timer {
    private long dueAt;
    private long number;

    abstract void fire();
  }

  private final NavigableSet<Timer> pending =
      new TreeSet<>(
          Comparator.<Timer>comparingLong(each -> each.dueAt)
              .thenComparingLong(each -> each.number));
  private long added;

  // An application can replace Reactor's schedulers, which drops their tasks.
  private @Nullable Scheduler armedOn;
  private long armedFor;
  private Disposable task = Disposables.disposed();

  synchronized void add(Timer timer, long dueAt, Scheduler scheduler) {
    timer.dueAt = dueAt;
    timer.number = ++added;
    pending.add(timer);
    if (!scheduler.equals(armedOn) || dueAt < armedFor) {
      task.dispose();
      arm(scheduler);
    }
  }

  synchronized void remove(Timer timer) {
    pending.remove(timer);
  }

  private void arm(Scheduler scheduler) {
    armedFor = pending.first().dueAt;
    task =
        scheduler.schedule(
            () -> fireDue(scheduler),
            Math.max(1, armedFor - scheduler.now(NANOSECONDS)),
            NANOSECONDS);
    armedOn = scheduler;
  }

  /**
   * Each gets a task, because what follows a timeout is the application's code, and may be slow.
   */
  private synchronized void fireDue(Scheduler scheduler) {
    long now = scheduler.now(NANOSECONDS);
    armedOn = null;
    while (!pending.isEmpty() && pending.first().dueAt <= now) {
      Timer due = pending.first();
      pending.remove(due);
      scheduler.schedule(due::fire);
    }
    if (!pending.isEmpty() && armedOn == null) {
      arm(scheduler);
    }
  }
}
