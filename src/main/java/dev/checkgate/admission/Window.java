package dev.checkgate.admission;

import dev.checkgate.check.Health;

/** The calls that were sent in one stretch of time. The unit of time is the validator timeout. */
final class Window {
  /** What a call costs if it timed out or was turned away. An answer costs its latency. */
  private static final double MISS_COST = 1.5;

  private double length;
  private int calls;
  private int answers;
  private int timeouts;
  private double latencySum;
  private double latencySquares;
  private long inFlightSum;

  Window(double length) {
    this.length = length;
  }

  void add(Health health, double latency, int inFlight) {
    calls++;
    inFlightSum += inFlight;
    if (health == Health.TIMED_OUT) {
      timeouts++;
    } else if (health == Health.HEALTHY) {
      answers++;
      latencySum += latency;
      latencySquares += latency * latency;
    }
  }

  void extend(Window next) {
    length += next.length;
    calls += next.calls;
    answers += next.answers;
    timeouts += next.timeouts;
    latencySum += next.latencySum;
    latencySquares += next.latencySquares;
    inFlightSum += next.inFlightSum;
  }

  int calls() {
    return calls;
  }

  double length() {
    return length;
  }

  /** How many calls each one was sent among. */
  double inFlight() {
    return (double) inFlightSum / calls;
  }

  /** The share that timed out or was answered with 429 or 503. */
  double missed() {
    return (double) (calls - answers) / calls;
  }

  double timedOut() {
    return (double) timeouts / calls;
  }

  /** The mean cost of a call. */
  double cost() {
    return latencySum / calls + MISS_COST * missed();
  }

  /** The standard deviation of a call's cost. */
  double spread() {
    double squares = latencySquares / calls + MISS_COST * MISS_COST * missed();
    return Math.sqrt(Math.max(0, squares - cost() * cost()));
  }

  /** The mean latency of the answers. */
  double latency() {
    return answers == 0 ? 1 : latencySum / answers;
  }

  /** About the latency of the slowest answers. */
  double tail() {
    double variance = answers == 0 ? 0 : latencySquares / answers - latency() * latency();
    return latency() + 1.75 * Math.sqrt(Math.max(0, variance));
  }
}
