package dev.checkgate.tools.load;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Holds the JVM's exit after Ctrl-C or SIGTERM until the reports are written. */
final class ShutdownHold {
  /** A bound, for a report that goes to a pipe which nobody reads. */
  private static final int MAX_SECONDS = 20;

  private final CountDownLatch released = new CountDownLatch(1);
  private @Nullable Thread hook;

  /** From now on, a signal runs {@code stop} and waits for {@link #release}. */
  void begin(Runnable stop) {
    hook =
        new Thread(
            () -> {
              stop.run();
              try {
                var unused = released.await(MAX_SECONDS, TimeUnit.SECONDS);
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            });
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** After a signal it never returns, so that the exit code is the signal's. */
  void release() throws InterruptedException {
    released.countDown();
    try {
      if (hook != null) {
        Runtime.getRuntime().removeShutdownHook(hook);
      }
    } catch (IllegalStateException shuttingDown) {
      Thread.currentThread().join();
    }
  }
}
