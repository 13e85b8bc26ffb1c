package dev.checkgate.status;

import dev.checkgate.core.Health;
import dev.checkgate.status.Validator.State;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one validator. It all comes from callers' checks: the gateway sends none itself.
 *
 * @param label the shortest name that tells it from the route's others
 * @param calls those in its window that said anything of it
 * @param latencyMs null if the window has no answer or timeout
 * @param failedLately whether a call failed within its route's window
 * @param lastCallAt the uptime at which such a call last ended; null if none has
 */
record Validator(
    String name,
    String label,
    State state,
    boolean breakerOpen,
    boolean failedLately,
    long calls,
    long failed,
    int inFlight,
    @Nullable Long latencyMs,
    @Nullable Double lastCallAt) {

  /** What its route is asked for. */
  enum Demand {
    NONE,
    WITHIN_LIMIT,
    OVER_LIMIT
  }

  /** From the worst to the best. */
  enum State {
    DOWN,
    FAILING,
    SLOW,
    PAUSED,
    OVERLOADED,
    UNKNOWN,
    UP;

    boolean isTrouble() {
      return compareTo(UNKNOWN) < 0;
    }

    /**
     * @param silent whether none of the calls is recent
     */
    static State of(boolean breakerClosed, Counts<Health> calls, boolean silent, Demand demand) {
      if (!breakerClosed) {
        return calls.commonest(Validator::isFailure, health -> health).orElse(null)
                == Health.TIMED_OUT
            ? SLOW
            : DOWN;
      }
      boolean atLimit = demand == Demand.OVER_LIMIT;
      long failed = calls.sum(Validator::isFailure);
      boolean most = 2 * failed > calls.total();
      if (!most && !Counts.areTooMany(failed, calls.total())) {
        if (silent || calls.total() == 0) {
          return UNKNOWN;
        }
        return atLimit ? OVERLOADED : UP;
      }
      return switch (calls.commonest(Validator::isFailure, health -> health).orElseThrow()) {
        case OVERLOADED -> OVERLOADED;
        // The limit finds a validator's capacity at the cost of some timeouts.
        case TIMED_OUT -> atLimit && !most ? OVERLOADED : SLOW;
        default -> FAILING;
      };
    }
  }

  static boolean isFailure(Health health) {
    return health != Health.HEALTHY;
  }
}
