package dev.checkgate.limit;

import dev.checkgate.check.Health;

/**
 * One call that was answered, turned away or timed out. The unit of time is the validator timeout.
 *
 * @param inFlight how many calls it was sent among, itself included
 */
public record Reading(Health health, double latency, int inFlight, double endedAt) {
  public Reading {
    latency = Math.max(1e-6, latency); // The rule divides by it, and a coarse clock can give zero.
  }

  boolean answered() {
    return health == Health.HEALTHY;
  }

  /** Whether the validator said that it is busy, as with a 429. */
  boolean turnedAway() {
    return health == Health.OVERLOADED;
  }

  double sentAt() {
    return endedAt - latency;
  }
}
