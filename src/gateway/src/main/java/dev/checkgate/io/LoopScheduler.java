package dev.checkgate.io;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * An event loop as Reactor's scheduler, with cheap timers. Nearly all of a check's timers have the
 * same delay and are cancelled before they fire. So those that fall due in the order in which they
 * were set wait in a list, and only one of them is in Netty's heap.
 */
final class LoopScheduler implements Scheduler {
  private final EventLoop loop;
  private final Scheduler plain;

  /** The list is a ring through this entry. It is used on the loop only. */
  private final Timer ends = new Timer(() -> {}, 0);

  private @Nullable Future<?> alarm;
  private long alarmAt;

  LoopScheduler(EventLoop loop) {
    this.loop = loop;
    this.plain = Schedulers.fromExecutorService(loop);
  }

  @Override
  public Disposable schedule(Runnable task) {
    return plain.schedule(task);
  }

  /** Even without a delay, a task that a timer sets runs only after the sockets' next poll. */
  @Override
  public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
    long nanos = Math.max(1, unit.toNanos(delay));
    long dueAt = System.nanoTime() + nanos;
    if (!loop.inEventLoop() || (!isEmpty() && dueAt - ends.before.dueAt < 0)) {
      return plain.schedule(task, nanos, NANOSECONDS);
    }
    var timer = new Timer(task, dueAt);
    timer.append();
    wakeBy(dueAt);
    return timer;
  }

  @Override
  public Disposable schedulePeriodically(Runnable task, long first, long period, TimeUnit unit) {
    return plain.schedulePeriodically(task, first, period, unit);
  }

  @Override
  public Worker createWorker() {
    return plain.createWorker();
  }

  private boolean isEmpty() {
    return ends.after.equals(ends);
  }

  /** An earlier alarm is left alone, even if its timer has been cancelled. */
  private void wakeBy(long dueAt) {
    if (alarm == null || dueAt - alarmAt < 0) {
      if (alarm != null) {
        alarm.cancel(false);
      }
      alarmAt = dueAt;
      alarm = loop.schedule(this::runDue, dueAt - System.nanoTime(), NANOSECONDS);
    }
  }

  private void runDue() {
    long now = System.nanoTime();
    while (!isEmpty() && ends.after.dueAt - now <= 0) {
      ends.after.fire();
    }
    alarm = null;
    if (!isEmpty()) {
      wakeBy(ends.after.dueAt);
    }
  }

  private final class Timer implements Disposable {
    private final Runnable task;
    private final long dueAt;
    private Timer before = this;
    private Timer after = this;

    Timer(Runnable task, long dueAt) {
      this.task = task;
      this.dueAt = dueAt;
    }

    void append() {
      before = ends.before;
      after = ends;
      before.after = this;
      ends.before = this;
    }

    void fire() {
      dispose();
      try {
        task.run();
      } catch (Throwable bug) {
        // The other timers must still fire.
        LoggerFactory.getLogger(LoopScheduler.class).error("A timer failed", bug);
      }
    }

    @Override
    public void dispose() {
      if (!loop.inEventLoop()) {
        loop.execute(this::dispose);
        return;
      }
      before.after = after;
      after.before = before;
      before = this;
      after = this;
    }
  }
}
