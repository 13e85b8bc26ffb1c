package dev.checkgate.core.limit;

/**
 * Watches whether cutting the limit cures what it was cut for. If not, the validator is worse at
 * any load, and the baseline learns that.
 */
final class Cut {
  /** A cut for a likely overload is judged once the load is under this share of what it was. */
  private static final double DEEP = 0.35;

  /** It is given so many timeouts to work. */
  private static final double TIME = 2.5;

  /** How far the load before the cut follows each window that is near the aim. */
  private static final double FOLLOW = 0.1;

  private final Baseline baseline;
  private Sample light = new Sample();
  private double lightSince;
  private double from;

  Cut(Baseline baseline) {
    this.baseline = baseline;
  }

  /** The load before the cut. */
  double from() {
    return from;
  }

  boolean isOnTrial() {
    return light.hasAnswers();
  }

  void restart(double load) {
    from = load;
    light = new Sample();
  }

  /** Takes in a window that has answers. */
  boolean isInVain(Window ended, Evidence evidence, double now, double timeout) {
    Sample seen = ended.calls;
    boolean near = baseline.isNear(seen);
    if (evidence == Evidence.WEAK
        ? near
        : seen.load() > Math.max(DEEP * from, 2 * AdaptiveLimit.LEAST)) {
      restart(Math.max(seen.load(), near ? from + FOLLOW * (seen.load() - from) : from));
      return false;
    }
    // While calls still get better, the cut is at work.
    light = isOnTrial() && seen.compare(light) < 0 ? new Sample() : light;
    lightSince = isOnTrial() ? lightSince : ended.openedAt;
    light.add(seen);
    // Under a proven overload, the cause may be another gateway that has yet to give way.
    double time = evidence == Evidence.PROOF ? Demand.PROOF : TIME;
    if (now - lightSince < time * timeout || seen.isSwamped()) {
      return false;
    }
    boolean vain = !near && !baseline.isNear(light) && light.compare(baseline.usual()) > 0;
    if (vain || baseline.isNear(light)) {
      baseline.adopt(vain && seen.answers() > Baseline.FEW_ANSWERS ? seen : light);
    }
    restart(vain ? from : Math.sqrt(from * light.load()));
    return vain;
  }
}
