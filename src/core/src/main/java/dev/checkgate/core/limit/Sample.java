package dev.checkgate.core.limit;

import dev.checkgate.core.Health;

/**
 * Sums over some calls. Latency and load come from the answers alone, so that calls which are lost
 * at any load do not blur them. A miss is a timeout or a rejection.
 */
final class Sample {
  /** So many standard errors are more than chance. */
  static final double ERRORS = 2.4;

  /** The slowest answers take about so many standard deviations more than the mean. */
  private static final double TAIL = 1.8;

  /** A few lucky answers would understate their noise, so it counts as at least this share. */
  private static final double LEAST_NOISE = 0.08;

  /** With this share of timeouts, a backlog of abandoned calls can outlast any cut. */
  private static final double SWAMPED = 0.75;

  private double calls;
  private double answers;
  private double rejections;
  private double budgets;
  private double latencies;
  private double squares;
  private double loads;

  void add(Ticket call, Health health, double latency) {
    calls++;
    budgets += call.budget;
    rejections += health == Health.OVERLOADED ? 1 : 0;
    if (health == Health.HEALTHY) {
      answers++;
      latencies += latency;
      squares += latency * latency;
      loads += call.level;
    }
  }

  void add(Sample other) {
    add(other, 1);
  }

  private void add(Sample other, double weight) {
    calls += weight * other.calls;
    answers += weight * other.answers;
    rejections += weight * other.rejections;
    budgets += weight * other.budgets;
    latencies += weight * other.latencies;
    squares += weight * other.squares;
    loads += weight * other.loads;
  }

  /** Keeps the means, but lets them weigh as no more than so many answers. */
  void fadeTo(double most) {
    if (answers > most) {
      add(this, most / answers - 1);
    }
  }

  /** Takes in later calls. The more they differ beyond chance, the less the earlier ones weigh. */
  void absorb(Sample later, double mostAnswers) {
    if (hasAnswers()) {
      double surprise = Math.max(0, Math.abs(later.worseThan(this)) - ERRORS * error(later));
      fadeTo(Math.min(mostAnswers, Math.pow(noise(later) / surprise, 2)));
    }
    add(later);
  }

  void forgetMisses() {
    budgets = answers * budget();
    calls = answers;
    rejections = 0;
  }

  double calls() {
    return calls;
  }

  double answers() {
    return answers;
  }

  boolean hasAnswers() {
    return answers > 0;
  }

  double latency() {
    return mean(latencies, answers);
  }

  /** The standard deviation of latency. */
  double spread() {
    return Math.sqrt(Math.max(0, mean(squares, answers) - latency() * latency()));
  }

  double tail() {
    return latency() + TAIL * spread();
  }

  double load() {
    return mean(loads, answers);
  }

  double budget() {
    return mean(budgets, calls);
  }

  double missed() {
    return mean(calls - answers, calls);
  }

  double rejected() {
    return mean(rejections, calls);
  }

  double timedOut() {
    return missed() - rejected();
  }

  boolean missesMost() {
    return 2 * answers < calls;
  }

  boolean isSwamped() {
    return timedOut() > SWAMPED;
  }

  /** For each answer, how long permits were held by calls that timed out. */
  double waste() {
    return budget() * mean(calls - answers - rejections, answers);
  }

  /** Positive if this is worse than the other, negative if better, zero if chance explains it. */
  int compare(Sample other) {
    double worse = worseThan(other);
    return Math.abs(worse) > ERRORS * error(other) ? (int) Math.signum(worse) : 0;
  }

  /** How much more an answer costs here, in time and in calls, as the logarithm of the ratio. */
  private double worseThan(Sample other) {
    return Math.log(latency() / other.latency() * (1 - other.missed()) / (1 - missed()));
  }

  /** The standard error of that. */
  double error(Sample other) {
    return noise(other) * Math.sqrt(1 / answers + 1 / other.answers);
  }

  /** The standard deviation of what one answer costs, as a share, in both samples together. */
  private double noise(Sample other) {
    double both = variance() * answers + other.variance() * other.answers;
    return Math.max(LEAST_NOISE, Math.sqrt(both / (answers + other.answers)));
  }

  private double variance() {
    double share = spread() / latency();
    return share * share + missed();
  }

  private static double mean(double sum, double count) {
    return count == 0 ? 0 : sum / count;
  }
}
