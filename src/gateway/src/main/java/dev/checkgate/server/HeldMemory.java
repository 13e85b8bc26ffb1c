package dev.checkgate.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.MemoryBudget;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Memory that a connection holds before there is an exchange to charge: an unfinished head, or the
 * body of an upgrade. The connection is closed if it holds it for too long.
 */
final class HeldMemory {
  /** While memory is tight, a transfer that takes longer than this gives its bytes back. */
  static final long GRACE_NANOS = Duration.ofMillis(250).toNanos();

  private final Channel channel;
  private final MemoryBudget budget;
  private final Supplier<Duration> timeout;
  private MemoryBudget.@Nullable Account memory;
  private @Nullable Future<?> timer;
  private long heldSince;

  HeldMemory(Channel channel, MemoryBudget budget, Supplier<Duration> timeout) {
    this.channel = channel;
    this.budget = budget;
    this.timeout = timeout;
  }

  /** Charges more bytes. The first since the last release start the clock. */
  boolean tryHold(long bytes) {
    if (memory == null) {
      memory = budget.open();
      heldSince = System.nanoTime();
      timer =
          channel
              .eventLoop()
              .scheduleWithFixedDelay(this::watch, GRACE_NANOS, GRACE_NANOS, NANOSECONDS);
    }
    return memory.tryCharge(bytes);
  }

  private void watch() {
    if (budget.isTight() || System.nanoTime() - heldSince >= timeout.get().toNanos()) {
      release();
      channel.close();
    }
  }

  void release() {
    if (memory != null && timer != null) {
      memory.close();
      memory = null;
      timer.cancel(false);
    }
  }
}
