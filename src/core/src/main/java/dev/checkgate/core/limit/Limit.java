package dev.checkgate.core.limit;

import dev.checkgate.core.Health;

/**
 * How many checks may be in flight. Times are in seconds. An implementation need not be
 * thread-safe, and one that learns nothing needs only {@link #limit}.
 */
public interface Limit {

  /** What the limit is doing. */
  enum State {
    /** No overload is known, and the limit is its ceiling. */
    OPEN,
    /** The limit keeps a short queue at the validators, or is remembered from when it did. */
    LIMITING,
    /** Load is lowered for a moment, to see what that changes. */
    PROBING,
    /** Answers have stopped, so only a few calls are sent until the backlog has gone. */
    DRAINING
  }

  /** It may be zero for a moment, if the limit is a fraction. */
  int limit();

  default State state() {
    return State.OPEN;
  }

  /** The mean latency when nothing queues; zero until it is known. */
  default double baseline() {
    return 0;
  }

  /** The mean latency that limiting aims at; zero until it is known. */
  default double target() {
    return 0;
  }

  /** The limit to use in place of an earlier one: this, or that one within this one's bounds. */
  default Limit succeed(Limit earlier) {
    return this;
  }

  /** Notes that time has passed, which can end a limit of zero. */
  default void advance(double now) {}

  /** Notes that a check found no free permit. */
  default void reached(double now) {}

  /** Notes that a call has begun. Each must be ended exactly once. */
  default void begin(Ticket call) {}

  /** Learns from a call. One that was cut short counts as timed out. */
  default void end(Ticket call, Health health, double now) {}

  /**
   * Whether timeouts may still come from a pause, or from a backlog that the limit is letting
   * clear.
   */
  default boolean isClearingBacklog(double now) {
    return false;
  }
}
