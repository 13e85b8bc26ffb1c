package dev.checkgate.tools.load;

import java.util.random.RandomGenerator;

/**
 * When each check of a run is due. Random arrivals are a Poisson process with its count fixed, so
 * that a short run offers exactly its rate.
 */
final class Schedule {
  private static final long SECOND = 1_000_000_000;

  private final Plan plan;
  private final RandomGenerator random;
  private long taken;
  private long next;

  Schedule(Plan plan, RandomGenerator random) {
    this.plan = plan;
    this.random = random;
  }

  boolean hasNext() {
    return taken < plan.checks();
  }

  /** Nanoseconds from the start until the next check is due, or until the end if none is left. */
  long peek() {
    return next;
  }

  long take() {
    long due = next;
    long left = plan.checks() - ++taken;
    if (plan.arrivals() == Plan.Arrivals.EVEN || left == 0) {
      next = evenly(taken);
    } else {
      // The earliest of that many uniform times in the rest of the run.
      double share = -Math.expm1(-random.nextExponential() / left);
      next += (long) (share * (evenly(plan.checks()) - due));
    }
    return due;
  }

  private long evenly(long index) {
    return index / plan.rate() * SECOND + index % plan.rate() * SECOND / plan.rate();
  }
}
