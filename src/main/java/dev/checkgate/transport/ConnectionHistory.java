package dev.checkgate.transport;

import java.util.concurrent.ThreadLocalRandom;

/**
 * What has happened on one connection, for {@link ConnectionRules} to judge. Times are nanoseconds.
 */
final class ConnectionHistory {
  final long openedAt;

  /** From 0 to 1. Lives vary, or a pool that opened in one burst would end in one. */
  final double lifeJitter = ThreadLocalRandom.current().nextDouble();

  int calls;
  int underWay;
  long idleSince;

  /** How long it had been idle before its present calls; zero once one of them is answered. */
  long restedNanos;

  int serverErrorsInARow;
  int cancels;
  int cancelsSinceAnswer;
  long silentSince;
  long lastCancelAt;

  ConnectionHistory(long now) {
    openedAt = now;
    idleSince = now;
  }

  void began(long now) {
    calls++;
    if (underWay++ == 0) {
      restedNanos = now - idleSince;
    }
  }

  void answered(boolean serverError, long now) {
    ended(now);
    restedNanos = 0;
    cancelsSinceAnswer = 0;
    serverErrorsInARow = serverError ? serverErrorsInARow + 1 : 0;
  }

  void cancelled(long now) {
    ended(now);
    cancels++;
    lastCancelAt = now;
    if (cancelsSinceAnswer++ == 0) {
      silentSince = now;
    }
  }

  void ended(long now) {
    underWay--;
    idleSince = now;
  }
}
