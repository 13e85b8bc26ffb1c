package dev.checkgate.core.guard;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the updates to some shared state one at a time and in order, and makes no thread wait. A
 * thread that finds it free runs its own update, and any that arrive meanwhile. One that finds it
 * busy queues its update and goes on.
 */
public final class Serializer {
  private static final Logger log = LoggerFactory.getLogger(Serializer.class);

  /** Enough for the milliseconds in which the running thread may be off its core. */
  static final int MOST_TAKEN_ON = 4096;

  private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unfinished = new AtomicInteger();

  /** What the running thread has done for others so far. */
  private volatile int done;

  /**
   * Drops the update if the running thread has been given too many. That bounds its work and the
   * queue.
   */
  public boolean offer(Runnable update) {
    int left = unfinished.get();
    boolean room = left == 0 || left + done <= MOST_TAKEN_ON;
    if (room) {
      execute(update);
    }
    return room;
  }

  /** For an update that must follow one that was offered and taken. */
  void execute(Runnable update) {
    // The queue may hold this thread's last update, if another's was run in its place.
    if (queue.isEmpty() && unfinished.compareAndSet(0, 1)) {
      run(update);
      if (unfinished.decrementAndGet() > 0) {
        drain();
      }
    } else {
      queue.add(update);
      if (unfinished.getAndIncrement() == 0) {
        drain();
      }
    }
  }

  private void drain() {
    int count = 0;
    do {
      done = ++count;
      run(queue.remove());
    } while (unfinished.decrementAndGet() > 0);
    done = 0;
  }

  private static void run(Runnable update) {
    try {
      update.run();
    } catch (RuntimeException bug) {
      // Thrown on, it would fail a check that has nothing to do with it, and stop all later
      // updates.
      log.error("An update failed", bug);
    }
  }
}
