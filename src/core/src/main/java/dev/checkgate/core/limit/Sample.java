package dev.checkgate.core.limit;

import dev.checkgate.core.Health;

/**
 * Sums over some calls. Latency and load come from the answers alone, so that calls which are lost
 * at any load do not blur them. A miss is a timeout or a rejection.
 */
final class Sample {
  /** A share of misses that is no sign of anything. */
  static final double FEW_MISSES = 0.02;

  /** Samples differ if they are this share apart, and so many standard errors more. */
  private static final double RESOLUTION = 0.03;

  private static final double ERRORS = 1.9;

  /** The slowest answers take about so many standard deviations more than the mean. */
  private static final double TAIL = 1.8;

  /** The share of its budget that a call can take with a margin left. */
  private static final double SAFE = 0.95;

  private double calls;
  private double answers;
  private double rejections;
  private double slowest;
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
      loads += call.load;
    }
    slowest = Math.max(slowest, latency);
  }

  void add(Sample other, double weight) {
    calls += weight * other.calls;
    answers += weight * other.answers;
    rejections += weight * other.rejections;
    budgets += weight * other.budgets;
    latencies += weight * other.latencies;
    squares += weight * other.squares;
    loads += weight * other.loads;
    slowest = Math.max(slowest, other.slowest);
  }

  /** Keeps the means, but lets them weigh as no more than so many answers. */
  void fadeTo(double most) {
    add(this, Math.min(0, most / answers - 1));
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

  double rejections() {
    return rejections;
  }

  boolean hasAnswers() {
    return answers > 0;
  }

  boolean hasSpread() {
    return answers >= 2;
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

  /** How much longer the slowest call could safely have taken. */
  double spareTime() {
    return SAFE * budget() - slowest;
  }

  boolean hasMisses() {
    return missed() > FEW_MISSES;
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

  /** For each answer, how long permits were held by calls that timed out. */
  double waste() {
    return budget() * mean(calls - answers - rejections, answers);
  }

  /** For each answer, how long permits were held by any call. */
  double permitTime() {
    return latency() + waste();
  }

  /** The same, if every miss takes a whole budget. */
  double cost() {
    return latency() + budget() * mean(calls - answers, answers);
  }

  /** The standard errors of the differences between two samples; that of cost as a share. */
  double latencyError(Sample other) {
    return Math.max(spread(), other.spread()) * Math.sqrt(1 / answers + 1 / other.answers);
  }

  double missError(Sample other) {
    double answered = Math.min(1, (answers + other.answers) / (calls + other.calls));
    return Math.sqrt(answered * (1 - answered) * (1 / calls + 1 / other.calls));
  }

  double costError(Sample other) {
    double answered = (answers + other.answers) / (calls + other.calls);
    double ofMisses = budget() * missError(other) / (answered * answered);
    return 2 * Math.hypot(latencyError(other), ofMisses) / (cost() + other.cost());
  }

  /** Positive if this is worse than the other, negative if better, zero if chance explains it. */
  int compare(Sample other) {
    int byCost = sign(Math.log(cost() / other.cost()), costError(other));
    // Among few calls, the noise of misses would drown a plain change of latency.
    return byCost != 0
        ? byCost
        : sign(1 - other.latency() / latency(), latencyError(other) / latency());
  }

  private static int sign(double share, double error) {
    return Math.abs(share) > RESOLUTION + ERRORS * error ? (int) Math.signum(share) : 0;
  }

  private static double mean(double sum, double count) {
    return count == 0 ? 0 : sum / count;
  }
}
