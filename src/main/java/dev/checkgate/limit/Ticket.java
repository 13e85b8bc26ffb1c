package dev.checkgate.limit;

import dev.checkgate.check.ConnectionWait;
import org.jspecify.annotations.Nullable;

/** One call, from when it gets its permit until it ends. Times are in seconds. */
public final class Ticket {
  public final double sentAt;

  /** The time that it really has, after its caller's deadline and its wait. */
  public final double budget;

  /** The calls in flight, itself included. */
  public final int load;

  private final ConnectionWait connecting;

  @Nullable Window window;

  /** Whether it ended in a way that says nothing about a backlog. */
  boolean excused;

  public Ticket(double sentAt, double budget, int load, ConnectionWait connecting) {
    this.connecting = connecting;
    this.sentAt = sentAt;
    this.budget = budget;
    this.load = Math.max(1, load);
  }

  /** How long the validator has had it. */
  double age(double now) {
    return now - sentAt - connecting.nanos() / 1e9;
  }
}
