package dev.checkgate.core.guard;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.reactor.bulkhead.operator.BulkheadOperator;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;

/**
 * Resilience4j's bulkhead, with a size that can change at any moment. Its own way to shrink parks
 * the thread until calls have ended. So this class takes the surplus out as it comes free.
 */
final class Slots {
  private final Bulkhead bulkhead;

  /** The operator holds a slot for as long as this is subscribed to. */
  private final Mono<Void> hold;

  /** The slots that calls hold or may take. After a cut it is above the size for a while. */
  private final AtomicInteger issued;

  private volatile int size;

  Slots(int size) {
    this.size = size;
    this.issued = new AtomicInteger(size);
    this.bulkhead =
        Bulkhead.of(
            "validators",
            BulkheadConfig.custom()
                .maxConcurrentCalls(size)
                .maxWaitDuration(Duration.ZERO) // Any other value parks the thread.
                .fairCallHandlingStrategyEnabled(false)
                .writableStackTraceEnabled(false)
                .build());
    this.hold = Mono.<Void>never().transform(BulkheadOperator.of(bulkhead));
  }

  int size() {
    return size;
  }

  int inUse() {
    int before = issued.get();
    int free = free();
    // Read twice, or a resize on another thread could pass for a surge.
    return Math.max(0, Math.min(before, issued.get()) - free);
  }

  /** For one thread at a time. */
  void resize(int wanted) {
    if (wanted != size) {
      size = wanted;
      while (issueOneUpTo(wanted)) {
        bulkhead.releasePermission();
      }
    }
  }

  boolean hasFree() {
    for (int count = issued.get();
        count > size && bulkhead.tryAcquirePermission();
        count = issued.get()) {
      // Another thread may have taken out the last of the surplus, or raised the size.
      if (!issued.compareAndSet(count, count - 1) || issueOneUpTo(size)) {
        bulkhead.releasePermission();
      }
    }
    return free() > 0;
  }

  /** Takes a slot, which disposing gives back. Returns null if none is free. */
  @Nullable Disposable tryTake() {
    return hasFree() ? throughOperator() : null;
  }

  /** The same, but with one slot beyond the size if the ceiling allows. */
  @Nullable Disposable tryBorrow(int ceiling) {
    if (issueOneUpTo(ceiling)) {
      bulkhead.releasePermission();
    }
    return throughOperator();
  }

  private boolean issueOneUpTo(int most) {
    return issued.getAndUpdate(count -> count < most ? count + 1 : count) < most;
  }

  private @Nullable Disposable throughOperator() {
    var slot = hold.subscribeWith(new Slot());
    return slot.isDisposed() ? null : slot;
  }

  private int free() {
    return bulkhead.getMetrics().getAvailableConcurrentCalls();
  }

  private static final class Slot extends BaseSubscriber<Void> {
    @Override
    protected void hookOnError(Throwable full) {
      // It now counts as disposed.
    }
  }
}
