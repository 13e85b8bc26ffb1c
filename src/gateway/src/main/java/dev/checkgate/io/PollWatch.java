package dev.checkgate.io;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Tells how long an event loop has been behind: the time since it last polled its sockets and found
 * nothing to do. Timer lag would miss a backlog that sits in socket buffers, and CPU share would
 * miss a loop that waits for a core.
 *
 * <p>A heartbeat tells a long wait for work from a time in which the process stood still. What is
 * read after such a stall may be as old as the stall.
 *
 * <p>A loop that has caught up keeps to its {@link PollPace}. Used on its own loop only.
 */
final class PollWatch implements IoHandler {
  private static final long BEAT_NANOS = MILLISECONDS.toNanos(50);

  /** Connections that waited to be accepted during a stall reach their loops within this time. */
  private static final long AFTER_STALL_NANOS = MILLISECONDS.toNanos(25);

  private static final IoHandlerContext WITHOUT_WAITING =
      new IoHandlerContext() {
        @Override
        public boolean canBlock() {
          return false;
        }

        @Override
        public long delayNanos(long now) {
          return 0;
        }

        @Override
        public long deadlineNanos() {
          return -1;
        }
      };

  private final IoHandler poller;
  private final EventLoop loop;
  final PollPace pace = new PollPace();
  private volatile @Nullable Thread pausing;
  private long polledAt;
  private boolean busy;
  private long busySince;
  private long beatDueAt;
  private long stalledSince;
  private long stallCountsUntil = System.nanoTime();

  PollWatch(IoHandler poller, EventLoop loop) {
    this.loop = loop;
    this.poller = poller;
  }

  /** The first check after a lull starts the clock. */
  long behindNanos(long now) {
    noteStall(now);
    if (!busy) {
      busy = true;
      busySince = now - stallCountsUntil < 0 ? stalledSince : now;
    }
    return now - busySince;
  }

  private void beat() {
    long now = System.nanoTime();
    noteStall(now);
    beatDueAt = now + BEAT_NANOS;
    if (!loop.isShuttingDown()) {
      loop.schedule(this::beat, BEAT_NANOS, NANOSECONDS);
    }
  }

  private void noteStall(long now) {
    if (now - beatDueAt > BEAT_NANOS) {
      stalledSince = beatDueAt;
      stallCountsUntil = now + AFTER_STALL_NANOS;
    }
  }

  @Override
  public int run(IoHandlerContext context) {
    long now = System.nanoTime();
    long interval = pace.intervalNanos(now);
    boolean behind = busy && now - busySince > interval;
    if (now - polledAt < interval && !behind) {
      pause(context, polledAt + interval - now);
    }
    polledAt = System.nanoTime();
    if (!busy) {
      return poller.run(context);
    }
    int handled = poller.run(WITHOUT_WAITING);
    busy = handled > 0;
    return handled;
  }

  /** As a poll's own wait does, this ends for the next timer and for a task from another thread. */
  private void pause(IoHandlerContext context, long nanos) {
    pausing = Thread.currentThread();
    if (context.canBlock()) {
      busy = false;
      LockSupport.parkNanos(Math.min(nanos, context.delayNanos(loop.ticker().nanoTime())));
    }
    pausing = null;
  }

  @Override
  public void initialize() {
    poller.initialize();
    beatDueAt = System.nanoTime();
    beat();
  }

  @Override
  public IoRegistration register(IoHandle handle) throws Exception {
    return poller.register(handle);
  }

  @Override
  public void wakeup() {
    LockSupport.unpark(pausing);
    poller.wakeup();
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> handleType) {
    return poller.isCompatible(handleType);
  }

  @Override
  public void prepareToDestroy() {
    poller.prepareToDestroy();
  }

  @Override
  public void destroy() {
    poller.destroy();
  }
}
