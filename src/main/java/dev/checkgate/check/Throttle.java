package dev.checkgate.check;

/** What the breakers ask of the concurrency limit, and tell it. Times are on the loops' clock. */
public interface Throttle {
  /** Whether load is already cut as far as it will be, so that overload explains no failure. */
  boolean isExhausted(long now);

  /** A breaker opened on a validator that has been failing since the given time. */
  void validatorLost(long failingSince, long now);
}
