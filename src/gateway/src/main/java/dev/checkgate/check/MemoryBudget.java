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
    return new Account(null, 0);
  }

  /**
   * Opens accounts for one of so many routes. While they hold over a quarter of the budget, they
   * leave its last three eighths to the other routes.
   */
  public Supplier<Account> share(int routes) {
    var heldByRoute = new AtomicLong();
    return () -> new Account(heldByRoute, capacity / 2 / routes);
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
    private final long routesShare;
    private long charged;
    private boolean closed;
    private int keptOpen;

    private Account(@Nullable AtomicLong heldByRoute, long routesShare) {
      this.routesShare = routesShare;
      this.heldByRoute = heldByRoute;
    }

    public boolean tryCharge(long bytes) {
      if (closed && keptOpen == 0) {
        return false;
      }
      long ceiling = ceilingFor(bytes);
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

    private long ceilingFor(long bytes) {
      if (heldByRoute != null && heldByRoute.get() > capacity / 4) {
        return capacity / 8 * 5;
      }
      return charged + bytes > ORDINARY_BYTES ? capacity - capacity / 4 : capacity;
    }

    /** Whether memory is tight, and this check's route is among those that made it so. */
    public boolean isInTheWay() {
      return isTight() && (heldByRoute == null || heldByRoute.get() > routesShare);
    }

    /** Puts off the effect of closing until {@link #letClose}, which must follow once. */
    public void keepOpen() {
      keptOpen++;
    }

    public void letClose() {
      keptOpen--;
      giveBackIfClosed();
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
