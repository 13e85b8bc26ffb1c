package dev.checkgate.core.limit;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One call, from when it gets its permit until it ends. Times are in seconds. */
public final class Ticket {
  public final double sentAt;

  /** The time that it really has, after its caller's deadline and its wait. */
  public final double budget;

  /** The calls in flight, itself included. */
  public final int load;

  private final AtomicLong unsentNanos = new AtomicLong();

  @Nullable Window window;

  /** Whether it ended in a way that says nothing about a backlog. */
  boolean excused;

  public Ticket(double sentAt, double budget, int load) {
    this.sentAt = sentAt;
    this.budget = budget;
    this.load = Math.max(1, load);
  }

  /** Leaves this time out of its age. Unlike the rest, it may be called from any thread. */
  public void excuse(long nanos) {
    unsentNanos.addAndGet(nanos);
  }

  /** How long the validator has had it. */
  public double age(double now) {
    return now - sentAt - unsentNanos.get() / 1e9;
  }
}
