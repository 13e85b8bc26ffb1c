package dev.checkgate.core.limit;

/**
 * Makes whole permits of a limit that is a fraction. The last permit is there for so much of the
 * time that the calls in flight are as many as the limit on average.
 */
final class Fraction {
  private int inFlight;

  /** The permit-seconds that were allowed and not used. */
  private double credit;

  void add(int calls) {
    inFlight += calls;
  }

  int inFlight() {
    return inFlight;
  }

  /** At most one call's time can be saved up, or owed. */
  void elapse(double seconds, double limit, double callSeconds) {
    credit = Math.max(-callSeconds, Math.min(callSeconds, credit + (limit - inFlight) * seconds));
  }

  int round(double limit) {
    return (int) (credit >= 0 ? Math.ceil(limit) : limit);
  }
}
