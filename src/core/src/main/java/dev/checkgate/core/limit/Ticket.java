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

  /** Whether a better class or another caller is active, who must not suffer from a flood. */
  public final boolean outranked;

  private final AtomicLong unsentNanos = new AtomicLong();

  // The limit that it began under, and its window there.
  @Nullable Limit limit;
  @Nullable Window window;

  /** The same load as a fraction, if the limit held it there. */
  double level;

  /** Whether the limit was holding checks back. */
  boolean held;

  /** How fast calls were being sent. */
  double pace;

  /** Whether that was a surge, which no limit held back. */
  boolean surge;

  public Ticket(double sentAt, double budget, int load, boolean outranked) {
    this.outranked = outranked;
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
