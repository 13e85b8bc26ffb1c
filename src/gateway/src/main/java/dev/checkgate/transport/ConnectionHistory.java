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

  /** Calls in a row that got a server error or no answer. */
  int failuresInARow;

  /** The HTTP/2 streams that the gateway has reset. */
  int resets;

  /** Whether it takes no more checks. */
  boolean retired;

  ConnectionHistory(long now) {
    openedAt = now;
    idleSince = now;
  }

  void began() {
    calls++;
    underWay++;
  }

  void ended(boolean failed, long now) {
    underWay--;
    idleSince = now;
    failuresInARow = failed ? failuresInARow + 1 : 0;
  }
}
