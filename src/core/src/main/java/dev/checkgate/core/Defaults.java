package dev.checkgate.core;

import java.time.Duration;

/** The settings that a gateway's route and a library's guard have unless they are given. */
public final class Defaults {
  public static final String SLA = "300ms";
  public static final String MAX_CONCURRENT = "2000";
  public static final String PER_SECOND = "10000";

  private Defaults() {}

  public static Duration timeout(Duration sla) {
    return sla.multipliedBy(5).dividedBy(6);
  }

  public static Duration maxWait(Duration sla) {
    return sla.dividedBy(6);
  }

  /** 100 ms' worth, but at least 20 or a second's worth, whichever is less. */
  public static int burst(double perSecond) {
    return (int) Math.max(Math.ceil(perSecond / 10), Math.min(20, perSecond));
  }
}
