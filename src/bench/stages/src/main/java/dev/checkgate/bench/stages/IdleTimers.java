package dev.checkgate.bench.stages;

import java.util.concurrent.TimeUnit;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Scheduler;

/** A loop with the real clock, for checks that end before any timer is due. */
final class IdleTimers implements Scheduler {
  private final Disposable timer = Disposables.disposed();

  @Override
  public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
    return timer;
  }

  @Override
  public Disposable schedule(Runnable task) {
    throw new UnsupportedOperationException("No check waits");
  }

  @Override
  public Worker createWorker() {
    throw new UnsupportedOperationException("The stages schedule on the loop itself");
  }
}
