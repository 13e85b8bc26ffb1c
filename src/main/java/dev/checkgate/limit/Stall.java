package dev.checkgate.limit;

import java.util.ArrayDeque;

/** Notices that the newest calls all time out or, in a surge, that they are all overdue. */
final class Stall {
  /** So many calls in a row, beyond the usual loss. */
  private static final int RUN = 10;

  /** After a pause of the gateway, calls look overdue until their answers have been read. */
  private static final double CONFIRM_SECONDS = 0.05;

  /** A call is overdue once it has used this share of the time that a slow answer leaves. */
  private static final double OVERDUE = 0.12;

  private static final int MOST_WATCHED = 4096;

  /** The calls sent after the newest one that was answered, oldest first. */
  private final ArrayDeque<Ticket> watched = new ArrayDeque<>();

  private int overdue;
  private double firstOverdueAt;

  void watch(Ticket call) {
    if (watched.size() < MOST_WATCHED) {
      watched.add(call);
    }
  }

  void answered(Ticket call, double latency, Sample usual, boolean surge) {
    if (!surge || latency < due(call, usual)) {
      overdue = 0;
      while (!watched.isEmpty() && watched.element().sentAt <= call.sentAt) {
        watched.remove();
      }
    }
  }

  boolean isOn(double now, Sample usual, double timeout, boolean surge) {
    while (!watched.isEmpty()
        && now - watched.element().sentAt > (surge ? due(watched.element(), usual) : timeout)) {
      if (!watched.remove().excused && overdue++ == 0) {
        firstOverdueAt = now;
      }
    }
    double unusual = overdue * (1 - usual.missed() + usual.rejected());
    return unusual >= RUN && now - firstOverdueAt > CONFIRM_SECONDS;
  }

  private static double due(Ticket call, Sample usual) {
    double spare = Math.max(0, call.budget - usual.tail());
    return Math.max(call.budget / 2, usual.tail() + OVERDUE * spare);
  }
}
