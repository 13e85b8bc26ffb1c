package dev.checkgate.io;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;

/**
 * Tells how long an event loop has been behind: the time since it last polled its sockets and found
 * nothing to do. Timer lag would miss a backlog that sits in socket buffers, and CPU share would
 * miss a loop that waits for a core. Used on its own loop only.
 */
final class PollWatch implements IoHandler {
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
  private boolean busy;
  private long busySince;

  PollWatch(IoHandler poller) {
    this.poller = poller;
  }

  /** The first check after a lull starts the clock. */
  long behindNanos(long now) {
    if (!busy) {
      busy = true;
      busySince = now;
    }
    return now - busySince;
  }

  @Override
  public int run(IoHandlerContext context) {
    if (!busy) {
      return poller.run(context);
    }
    int handled = poller.run(WITHOUT_WAITING);
    busy = handled > 0;
    return handled;
  }

  @Override
  public void initialize() {
    poller.initialize();
  }

  @Override
  public IoRegistration register(IoHandle handle) throws Exception {
    return poller.register(handle);
  }

  @Override
  public void wakeup() {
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
