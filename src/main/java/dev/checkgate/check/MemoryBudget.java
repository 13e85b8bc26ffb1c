package dev.checkgate.check;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one bound on the bytes held for requests and answers. */
public final class MemoryBudget {
  /** A check that holds more than this is large, and may not use the budget's last quarter. */
  public static final int ORDINARY_BYTES = 64 * 1024;

  private final long capacity;
  private final AtomicLong held = new AtomicLong();

  public MemoryBudget(long capacity) {
    this.capacity = capacity;
  }

  public Account open() {
    return new Account(null);
  }

  /**
   * Opens accounts for one route of several. While they hold over a quarter of the budget, they may
   * not use its last quarter, which is thus left to the other routes.
   */
  public Supplier<Account> share() {
    var heldByRoute = new AtomicLong();
    return () -> new Account(heldByRoute);
  }

  public long held() {
    return held.get();
  }

  public long capacity() {
    return capacity;
  }

  /** Whether slow uploads should give their bytes back. */
  public boolean isTight() {
    return held.get() > capacity / 2;
  }

  /** One check's share of the budget, used on that check's loop. */
  public final class Account {
    private final @Nullable AtomicLong heldByRoute;
    private long charged;
    private boolean closed;
    private int keptOpen;

    private Account(@Nullable AtomicLong heldByRoute) {
      this.heldByRoute = heldByRoute;
    }

    public boolean tryCharge(long bytes) {
      if (closed && keptOpen == 0) {
        return false;
      }
      boolean large =
          charged + bytes > ORDINARY_BYTES
              || (heldByRoute != null && heldByRoute.get() > capacity / 4);
      long ceiling = large ? capacity - capacity / 4 : capacity;
      long before;
      do {
        before = held.get();
        if (before + bytes > ceiling) {
          return false;
        }
      } while (!held.compareAndSet(before, before + bytes));
      add(bytes);
      return true;
    }

    /** Puts off the effect of closing until the returned action has run, which it must do once. */
    public Runnable keepOpen() {
      keptOpen++;
      return () -> {
        keptOpen--;
        giveBackIfClosed();
      };
    }

    /** Gives everything back. Closing twice is harmless. */
    public void close() {
      closed = true;
      giveBackIfClosed();
    }

    private void giveBackIfClosed() {
      if (closed && keptOpen == 0) {
        held.addAndGet(-charged);
        add(-charged);
      }
    }

    private void add(long bytes) {
      charged += bytes;
      if (heldByRoute != null) {
        heldByRoute.addAndGet(bytes);
      }
    }
  }
}
