package dev.checkgate.admission;

/** What a call costs when nothing queues, and from that, what it may cost at the limit. */
final class Baseline {
  /** The share of an unloaded answer's spare time that a queue may take. */
  private static final double QUEUE_SHARE = 0.25;

  /** While every answer is quicker than this, the limit may grow whatever the baseline says. */
  private static final double COMFORTABLE = 0.8;

  private boolean known;
  private double cost;
  private double spread;
  private double latency;
  private double missed;

  boolean isKnown() {
    return known;
  }

  double missed() {
    return missed;
  }

  /** How far the cost may rise. It is never so little that chance alone would exceed it. */
  double allowance() {
    return Math.max(QUEUE_SHARE * Math.max(0.05, 1 - latency), 0.3 * spread);
  }

  double target() {
    return known ? cost + allowance() : 0;
  }

  /** The standard error of a window's cost. A lucky window would understate its own. */
  double error(Window window) {
    return Math.max(spread, window.spread()) / Math.sqrt(window.calls());
  }

  /**
   * What to multiply the calls in flight by to reach the target. Behind a queue, latency is in
   * proportion to them.
   */
  double fit(Window window) {
    if (!known) {
      return 1 - window.missed() / 2;
    }
    double comfort = (1 - window.missed()) * Math.sqrt(COMFORTABLE / window.tail());
    return Math.max(target() / window.cost(), window.missed() < 0.02 ? comfort : 0);
  }

  boolean isExceededBy(Window window) {
    return window.cost() > target() + 1.5 * error(window) && fit(window) < 1;
  }

  boolean showsNoQueue(Window window) {
    return known && window.cost() <= cost + allowance() / 3 + error(window);
  }

  /** Follows windows that cannot have queued, or whose queue did no harm. */
  void learn(Window window, boolean limiting) {
    boolean harmless = !limiting && window.missed() == 0;
    boolean firstSight = harmless || (limiting && window.missed() < 0.05);
    if (known ? window.cost() + 4 * error(window) < cost : firstSight) {
      adopt(window);
    } else if (limiting ? window.cost() < cost + error(window) : harmless || showsNoQueue(window)) {
      moveTowards(window, 0.1);
    }
  }

  /** Whether a minority of calls miss while the answers look as if nothing queued. */
  boolean isPlainLoss(Window window) {
    boolean usual = known && window.latency() < latency + allowance() / 3;
    return window.missed() < 0.5 + 1 / Math.sqrt(window.calls()) && (usual || window.tail() < 0.85);
  }

  boolean isBeatenBy(Window window) {
    return !known || window.cost() < cost;
  }

  void forget() {
    known = false;
  }

  void adopt(Window window) {
    known = true;
    moveTowards(window, 1);
  }

  private void moveTowards(Window window, double weight) {
    cost += weight * (window.cost() - cost);
    spread += weight * (window.spread() - spread);
    latency += weight * (window.latency() - latency);
    missed += weight * (window.missed() - missed);
  }
}
