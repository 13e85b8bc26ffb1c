package dev.checkgate.core.limit;

import dev.checkgate.core.Health;
import java.util.ArrayDeque;
import java.util.function.DoubleSupplier;

/** Notices that the newest calls all time out or, in a surge, that they are all overdue. */
final class Stall {
  /** So many calls in a row, beyond the usual loss. */
  private static final int RUN = 10;

  /** After a pause of the gateway, calls look overdue until their answers have been read. */
  private static final double CONFIRM_SECONDS = 0.05;

  // A call is overdue once it has used these shares: of its budget, and of the time that a slow
  // answer leaves.
  private static final double OVERDUE_BUDGET = 0.5;
  private static final double OVERDUE_SPARE = 0.12;

  /** A call that had this share of the timeout had time enough, however slow the validator. */
  private static final double FAIR_TIME = 0.9;

  private static final int MOST_WATCHED = 4096;

  private final Baseline baseline;
  private final DoubleSupplier timeout;

  /** The calls sent after the newest one that was answered, oldest first. */
  private final ArrayDeque<Ticket> watched = new ArrayDeque<>();

  private int overdue;
  private double firstOverdueAt;

  Stall(Baseline baseline, DoubleSupplier timeout) {
    this.baseline = baseline;
    this.timeout = timeout;
  }

  void watch(Ticket call) {
    if (watched.size() < MOST_WATCHED) {
      watched.add(call);
    }
  }

  void ended(Ticket call, Health health, double latency, boolean surge) {
    if (health != Health.HEALTHY) {
      double needed = Math.min(baseline.usual().tail(), FAIR_TIME * timeout.getAsDouble());
      call.excused = health != Health.TIMED_OUT || latency < needed;
    } else if (!surge || latency < due(call)) {
      overdue = 0;
      while (!watched.isEmpty() && watched.element().sentAt <= call.sentAt) {
        watched.remove();
      }
    }
  }

  boolean isOn(double now, boolean surge) {
    while (!watched.isEmpty()
        && watched.element().age(now) > (surge ? due(watched.element()) : timeout.getAsDouble())) {
      if (!watched.remove().excused && overdue++ == 0) {
        firstOverdueAt = now;
      }
    }
    return overdue * (1 - baseline.usual().timedOut()) >= RUN
        && now - firstOverdueAt > CONFIRM_SECONDS;
  }

  void forgetCalls() {
    watched.clear();
    overdue = 0;
  }

  private double due(Ticket call) {
    double tail = baseline.usual().tail();
    double spare = Math.max(0, call.budget - tail);
    return Math.max(OVERDUE_BUDGET * call.budget, tail + OVERDUE_SPARE * spare);
  }
}
