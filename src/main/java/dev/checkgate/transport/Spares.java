package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Keeps one pool ready for its next checks, where a new connection would cost them a handshake or a
 * long way. It says how many connections to open ahead of need. To make that rare, it also watches
 * retired connections, from which {@link IdleTolerance} learns how long the others may be kept.
 */
final class Spares {
  static final long SWEEP_NANOS = MILLISECONDS.toNanos(250);

  /** A connection is replaced if it would retire before one opened at the next sweep is ready. */
  private static final long LOOK_AHEAD_NANOS = SWEEP_NANOS * 3 / 2;

  /** If spares last less than this, there is only one. */
  private static final long WORTH_MANY_NANOS = SECONDS.toNanos(2);

  /** From all loops: 200 a second. Many more would use up the ports. */
  private static final int MOST_IN_A_SWEEP = 50;

  /** The share of a peak that is left after a sweep. It halves in about a minute. */
  private static final double FADE = 0.997;

  /** The next peak may be higher, and the last one has faded by then. */
  private static final double HEADROOM = 1.2;

  /** Each call pays for one spare, and leaves at least so many paid for. */
  private static final int LEAST_CREDIT = 100;

  /** After so many calls in a row without an answer, a watched connection may be in their way. */
  private static final int UNANSWERED = 3;

  private final ConnectionRules rules;

  /** At most one that has carried a check and one that has not. They take no more checks. */
  private final List<Connection> watched = new ArrayList<>(2);

  private double peakCalls;
  private long credit;
  private int unanswered;

  Spares(ConnectionRules rules) {
    this.rules = rules;
  }

  void callBegan(int underWay) {
    peakCalls = Math.max(peakCalls, underWay);
    credit = Math.max(LEAST_CREDIT, Math.min(credit + 1, (long) (2 * peakCalls)));
  }

  void callEnded(boolean answered) {
    unanswered = answered ? 0 : Math.min(UNANSWERED, unanswered + 1);
  }

  /** Returns whether it keeps a connection that would otherwise be closed now. */
  boolean watch(Connection retired) {
    boolean unused = retired.history().calls == 0;
    if (mayWatch()
        && retired.isUsable()
        && retired.history().cancelsSinceAnswer == 0
        && watched.stream().noneMatch(other -> (other.history().calls == 0) == unused)) {
      watched.add(retired);
    }
    return watched.contains(retired);
  }

  private boolean mayWatch() {
    return rules.idle().keepsSpares() && credit > 0 && unanswered < UNANSWERED;
  }

  /** To be called at each sweep. Returns how many connections to open now. */
  long sweep(Set<Connection> current, int opening, long roomOfEach, long now) {
    watched.removeIf(connection -> !goesOn(connection, now));
    peakCalls *= FADE;
    if (credit == 0
        || rules.callsPerConnection() == 1
        || !rules.idle().keepsSpares()
        || rules.idle().spareNanos(now) <= LOOK_AHEAD_NANOS) {
      return 0;
    }
    long forPeak = Math.round(HEADROOM * peakCalls / (double) roomOfEach);
    long wanted = rules.idle().spareNanos(now) < WORTH_MANY_NANOS ? 1 : Math.max(1, forPeak);
    long lasting =
        current.stream()
            .filter(
                each ->
                    !rules.expires(each.history(), each.isMultiplexed(), now + LOOK_AHEAD_NANOS))
            .count();
    long due =
        Math.max(
            0,
            Math.min(wanted - lasting - opening, Math.min(credit, rules.shareOf(MOST_IN_A_SWEEP))));
    credit -= due;
    return due;
  }

  private boolean goesOn(Connection connection, long now) {
    rules.idle().noteIdle(connection, now);
    boolean goesOn =
        connection.isUsable()
            && mayWatch()
            && now - connection.history().idleSince < IdleTolerance.LONGEST_WATCH;
    if (!goesOn) {
      connection.close();
    }
    return goesOn;
  }

  void closeAll() {
    watched.forEach(Connection::close);
    watched.clear();
  }
}
