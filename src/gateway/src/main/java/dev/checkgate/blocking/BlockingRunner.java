package dev.checkgate.blocking;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Runs a blocking check on a boundedElastic scheduler, with no queue.
 *
 * <p>It does not use {@code subscribeOn}: on cancel that marks the thread as free, so the next
 * check would queue behind one that ignores its interrupt. Here a thread counts as taken until its
 * work has really returned.
 */
public final class BlockingRunner implements AutoCloseable {
  private static final String NAME = "boundedElastic-check";

  /** What a thread does with the check. */
  interface Work<T> {
    T with(BlockingCheck check) throws Exception;
  }

  private final BlockingCheck check;
  private final int limit;
  private final Semaphore free;
  private final Scheduler scheduler;

  public BlockingRunner(BlockingCheck check, int limit) {
    this.check = check;
    this.limit = limit;
    this.free = new Semaphore(limit);
    // A permit returns a moment before its thread does; the slack keeps that from queueing work.
    int threadCap = 2 * limit;
    this.scheduler =
        Runtime.version().feature() >= 21
            ? new Schedulers.Factory() {}.newThreadPerTaskBoundedElastic(
                threadCap, 1, new VirtualThreadTaskExecutor(NAME + "-").getVirtualThreadFactory())
            : Schedulers.newBoundedElastic(threadCap, 1, NAME, 60, true);
    scheduler.init();
  }

  public int busy() {
    return limit - free.availablePermits();
  }

  /** Fails with {@link RejectedExecutionException} if no thread is free. A cancel interrupts. */
  <T> Mono<T> run(Work<T> work) {
    return Mono.create(
        sink -> {
          if (!free.tryAcquire()) {
            sink.error(new RejectedExecutionException());
            return;
          }
          var task = new FutureTask<>(() -> work.with(check));
          sink.onCancel(() -> task.cancel(true));
          try {
            scheduler.schedule(() -> finish(task, sink));
          } catch (RejectedExecutionException closed) {
            free.release();
            sink.error(closed);
          }
        });
  }

  private <T> void finish(FutureTask<T> task, MonoSink<T> sink) {
    task.run();
    free.release();
    if (!task.isCancelled()) {
      try {
        sink.success(task.get());
      } catch (ExecutionException | InterruptedException failure) {
        // Still wrapped: Reactor would rethrow a bare Error, and the caller would get no answer.
        sink.error(failure);
      }
    }
  }

  @Override
  public void close() {
    scheduler.dispose();
  }
}
