package dev.checkgate.check;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the updates to some shared state one at a time, and each thread's in order. A thread that
 * finds it free runs its own update and any that are queued. One that finds it busy queues its
 * update and goes on. An update must be brief, and must not use the serializer that runs it.
 */
public final class Serializer {
  private static final Logger log = LoggerFactory.getLogger(Serializer.class);

  /** Enough for the milliseconds in which the running thread may be off its core. */
  static final int MOST_QUEUED = 4096;

  /** An update is over sooner than a parked thread can be woken. */
  private static final int SPINS = 200;

  private final ReentrantLock lock = new ReentrantLock();
  private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();

  /** Falls only when a drain ends, so that it also bounds one thread's work for the others. */
  private final AtomicInteger queued = new AtomicInteger();

  /** Runs the update now, or soon on another thread. It waits only if the queue is full. */
  public void execute(Runnable update) {
    if (lock.tryLock()) {
      runAndUnlock(update);
    } else {
      enqueue(update);
    }
  }

  /** Waits its turn, and runs after all that is queued. Not for a check's ordinary path. */
  public void runNow(Runnable update) {
    awaitLock();
    runAndUnlock(update);
  }

  /** As {@link #runNow}, with a result. */
  public <T> T callNow(Supplier<T> operation) {
    awaitLock();
    try {
      drain();
      return operation.get();
    } finally {
      lock.unlock();
      drainIfFree();
    }
  }

  private void runAndUnlock(Runnable update) {
    try {
      drain();
      update.run();
    } finally {
      lock.unlock();
      drainIfFree();
    }
  }

  private void enqueue(Runnable update) {
    if (queued.incrementAndGet() > MOST_QUEUED) {
      queued.decrementAndGet();
      runNow(update);
    } else {
      queue.add(update);
      drainIfFree();
    }
  }

  /** Follows every unlock and every add, so that one of the two threads sees a late update. */
  private void drainIfFree() {
    while (!queue.isEmpty() && lock.tryLock()) {
      try {
        drain();
      } finally {
        lock.unlock();
      }
    }
  }

  private void drain() {
    if (queued.get() == 0) {
      return;
    }
    int count = 0;
    try {
      for (Runnable next = queue.poll(); next != null; next = queue.poll()) {
        count++;
        runForOther(next);
      }
    } finally {
      queued.addAndGet(-count);
    }
  }

  private static void runForOther(Runnable update) {
    try {
      update.run();
    } catch (RuntimeException bug) {
      // Thrown on, it would fail a check that has nothing to do with it.
      log.error("A queued update failed", bug);
    }
  }

  private void awaitLock() {
    for (int spin = 0; spin < SPINS; spin++) {
      if (lock.tryLock()) {
        return;
      }
      Thread.onSpinWait();
    }
    lock.lock();
  }
}
