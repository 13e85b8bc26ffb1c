package dev.checkgate.limit;

import org.jspecify.annotations.Nullable;

/**
 * Groups calls by when they were sent, and holds each group back until all its calls have ended.
 * Taken in the order they end, the quick ones would come first and mislead.
 */
final class Surveys {
  /** A timeout, and a little for a timer that is late. */
  private static final double RIPENING = 1.02;

  /**
   * @param limit the limit when it began
   * @param dip whether load was held below the limit
   */
  record Survey(double from, double limit, boolean dip, Sample calls) {}

  private Survey open;
  private @Nullable Survey ripening;

  Surveys(double limit) {
    open = new Survey(Double.NaN, limit, false, new Sample());
  }

  /** The survey that calls now being sent belong to. */
  Survey open() {
    return open;
  }

  /** Returns a survey once it is complete. */
  @Nullable Survey add(Reading call) {
    if (Double.isNaN(open.from())) { // The first survey begins with the first call.
      open = new Survey(call.sentAt(), open.limit(), false, open.calls());
    }
    Survey survey = call.sentAt() >= open.from() ? open : ripening;
    if (survey != null && call.sentAt() >= survey.from()) {
      survey.calls().add(call, Double.POSITIVE_INFINITY);
    }
    Survey ripe = call.endedAt() > open.from() + RIPENING ? ripening : null;
    if (ripe != null) {
      ripening = null;
    }
    return ripe;
  }

  /** A survey lasts one timeout, or longer until it has enough calls, those in flight included. */
  boolean isFull(Reading last, int enough) {
    return ripening == null
        && last.endedAt() > open.from() + 1
        && open.calls().calls() + last.inFlight() >= enough;
  }

  void beginNext(double now, double limit, boolean dip) {
    ripening = open;
    open = new Survey(now, limit, dip, new Sample());
  }
}
