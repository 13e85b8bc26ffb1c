package dev.checkgate.core;

/**
 * A moving estimate of how long answers take, kept as TCP keeps its round-trip time. Figures are
 * nanoseconds, and zero before the first answer. Threads that add at the same moment may lose a
 * sample, which does no harm.
 */
public final class Latency {
  private volatile double mean;
  private volatile double deviation;

  /**
   * Takes in one answer.
   *
   * @param weight that of this answer against all before it, from 0 to 1
   */
  public void add(long nanos, double weight) {
    double before = mean;
    double spread = deviation;
    mean = before == 0 ? (double) nanos : before + weight * (nanos - before);
    deviation = before == 0 ? 0 : spread + weight * (Math.abs(nanos - before) - spread);
  }

  public long mean() {
    return (long) mean;
  }

  /** The mean, and so many mean deviations more. */
  public long plusDeviations(double count) {
    return (long) (mean + count * deviation);
  }
}
