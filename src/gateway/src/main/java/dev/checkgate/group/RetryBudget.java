package dev.checkgate.group;

import dev.checkgate.core.Priority;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps resends and hedges to a share of the checks, so that they cannot multiply a failure. */
final class RetryBudget {
  /** Each check earns this much. */
  private static final int EARNED = 1;

  /** A check that never arrived cost the validator nothing: every check may be resent once. */
  private static final int UNSENT_PRICE = 1;

  /** One that may have arrived is extra load: one check in ten may be resent. */
  private static final int REPEAT_PRICE = 10;

  /** Enough for every stream of a few busy connections that close at the same moment. */
  private static final int CAPACITY = 2000;

  private final AtomicInteger balance = new AtomicInteger(CAPACITY);

  void earn() {
    if (balance.get() < CAPACITY) {
      balance.addAndGet(EARNED);
    }
  }

  /** Repeats, which a caller can provoke, leave part of the budget to checks that never arrived. */
  boolean trySpend(boolean mayHaveArrived) {
    return mayHaveArrived ? trySpend(REPEAT_PRICE, CAPACITY / 8) : trySpend(UNSENT_PRICE, 0);
  }

  /**
   * A hedge leaves part of the budget to resends, and to the hedges of the classes before its own.
   */
  boolean trySpendOnHedge(Priority priority) {
    int quarters =
        switch (priority) {
          case CRITICAL -> 1;
          case NORMAL -> 2;
          case SHEDDABLE -> 3;
        };
    return trySpend(REPEAT_PRICE, CAPACITY / 4 * quarters);
  }

  private boolean trySpend(int price, int leaving) {
    return balance.getAndUpdate(left -> left - price >= leaving ? left - price : left) - price
        >= leaving;
  }
}
