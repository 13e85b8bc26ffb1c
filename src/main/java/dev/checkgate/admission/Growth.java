package dev.checkgate.admission;

/**
 * The search for more capacity. While calls meet no queue, their cost cannot say how much room is
 * left, so the step doubles until one shows.
 */
final class Growth {
  private static final double FIRST_STEP = 0.02;
  private static final double LARGEST_STEP = 0.4;

  private double doublings;

  /** The last level that worked, where the search pauses and starts small again; or zero. */
  private double landmark;

  void restart(double limit, double landmark) {
    this.landmark = landmark;
    doublings = limit < 0.7 * landmark ? 1 : 0;
  }

  double landmark() {
    return landmark;
  }

  void queueShowed() {
    doublings = Math.min(0, doublings);
  }

  void overshot(double lastWorking) {
    landmark = lastWorking;
    doublings = -1;
  }

  /** The slots to add after a window that showed no queue. */
  double step(Window last) {
    double inFlight = last.inFlight();
    if (landmark > 0 && inFlight >= 0.9 * landmark) {
      restart(inFlight, 0);
      return 0;
    }
    doublings += Math.min(2, last.length());
    double step = inFlight * Math.min(LARGEST_STEP, FIRST_STEP * Math.pow(2, doublings));
    return landmark > 0 ? Math.min(step, landmark - inFlight) : step;
  }
}
