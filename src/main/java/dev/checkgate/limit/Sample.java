package dev.checkgate.limit;

/**
 * Running means over some calls. Latency and load are taken from the answers alone, so that calls
 * which are lost at any load do not blur them.
 */
final class Sample {
  /** A sample that is merged in weighs at least a fifth, so that old figures fade. */
  private static final double MERGE_MEMORY = 4;

  /** Costs closer than this are the same, however many calls stand behind them. */
  private static final double RESOLUTION = 0.012;

  private double calls;
  private double answers;
  private double latency;
  private double variance;
  private double inFlight;
  private double missed;
  private double turnedAway;

  /** Adds a call to the means of about the last {@code memory} answers. */
  void add(Reading call, double memory) {
    calls = Math.min(calls + 1, 2 * memory);
    missed += ((call.answered() ? 0 : 1) - missed) / calls;
    turnedAway += ((call.turnedAway() ? 1 : 0) - turnedAway) / calls;
    if (call.answered()) {
      answers = Math.min(answers + 1, memory);
      double deviation = call.latency() - latency;
      latency += deviation / answers;
      variance += (deviation * (call.latency() - latency) - variance) / answers;
      inFlight += (call.inFlight() - inFlight) / answers;
    }
  }

  void merge(Sample other) {
    double weight =
        other.answers / (other.answers + Math.min(answers, MERGE_MEMORY * other.answers));
    calls = other.calls / weight;
    answers = other.answers / weight;
    latency += weight * (other.latency - latency);
    variance += weight * (other.variance - variance);
    missed += weight * (other.missed - missed);
    turnedAway += weight * (other.turnedAway - turnedAway);
  }

  /** Drops the misses, as if every call had been answered. */
  void forgetMisses() {
    missed = 0;
    turnedAway = 0;
  }

  double calls() {
    return calls;
  }

  double answers() {
    return answers;
  }

  double latency() {
    return latency;
  }

  /** The standard deviation of latency. */
  double spread() {
    return Math.sqrt(variance);
  }

  /** About the latency of the slowest answers. */
  double tail() {
    return latency + 1.75 * spread();
  }

  double inFlight() {
    return inFlight;
  }

  /** The share that timed out or was turned away. */
  double missed() {
    return missed;
  }

  double turnedAway() {
    return turnedAway;
  }

  /** Latency and misses as one figure, by which samples are compared. */
  double cost() {
    return latency + missed;
  }

  /** The standard error of the difference between two samples' costs. */
  double noise(Sample other) {
    double share = (missed * calls + other.missed * other.calls) / (calls + other.calls);
    double ofMisses = Math.sqrt(share * (1 - share) * (1 / calls + 1 / other.calls));
    return Math.sqrt(Math.pow(latencyNoise(other), 2) + ofMisses * ofMisses);
  }

  private double latencyNoise(Sample other) {
    double pooled =
        (variance * answers + other.variance * other.answers) / (answers + other.answers);
    return Math.sqrt(pooled * (1 / answers + 1 / other.answers));
  }

  /** Positive if this costs more than the other, negative if less, zero if chance explains it. */
  int compareCost(Sample other) {
    double difference = cost() - other.cost();
    if (Math.abs(difference) > RESOLUTION + 2 * noise(other)) {
      return (int) Math.signum(difference);
    }
    // Among few calls, the noise of misses would drown a plain change of latency.
    double slower = latency - other.latency;
    return Math.abs(slower) > RESOLUTION + 3 * latencyNoise(other) ? (int) Math.signum(slower) : 0;
  }
}
