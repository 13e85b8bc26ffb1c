package dev.checkgate.simulation;

import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;

/** A single-threaded event loop on virtual time, quick enough for millions of events. */
final class Loop implements Scheduler {
  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private long now;
  private long sequence;

  double seconds() {
    return now / 1e9;
  }

  Disposable after(double seconds, Runnable task) {
    return schedule(task, (long) (seconds * 1e9), TimeUnit.NANOSECONDS);
  }

  /** Time passes and nothing runs, as in a collector's pause. */
  void stall(double seconds) {
    now += (long) (seconds * 1e9);
  }

  void runUntil(double seconds) {
    long end = (long) (seconds * 1e9);
    while (!events.isEmpty() && events.peek().at <= end) {
      Event event = events.poll();
      now = Math.max(now, event.at);
      if (!event.disposed) {
        event.task.run();
      }
    }
    now = Math.max(now, end);
  }

  @Override
  public long now(TimeUnit unit) {
    return unit.convert(now, TimeUnit.NANOSECONDS);
  }

  @Override
  public Disposable schedule(Runnable task) {
    return after(0, task);
  }

  @Override
  public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
    Event event = new Event(now + unit.toNanos(delay), sequence++, task);
    events.add(event);
    return event;
  }

  @Override
  public Worker createWorker() {
    throw new UnsupportedOperationException("The stages schedule on the loop itself");
  }

  private static final class Event implements Disposable, Comparable<Event> {
    final long at;
    final long sequence;
    final Runnable task;
    boolean disposed;

    Event(long at, long sequence, Runnable task) {
      this.at = at;
      this.sequence = sequence;
      this.task = task;
    }

    @Override
    public void dispose() {
      disposed = true;
    }

    @Override
    public int compareTo(Event other) {
      return at != other.at ? Long.compare(at, other.at) : Long.compare(sequence, other.sequence);
    }
  }
}
