package dev.checkgate.core.guard;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;

/** An exact token bucket that takes no lock. A thread that loses a race tries again at once. */
public final class TokenBucket {
  private static final double RESERVE = 0.6;

  /**
   * @param due what time has earned, with fractions, and is not yet held
   * @param requests the permits asked for since {@link #takeRequests}
   */
  private record State(int held, double due, long refilledAt, int requests) {
    State withHeld(int permits) {
      return new State(permits, due, refilledAt, requests);
    }

    State withRequests(int count) {
      return new State(held, due, refilledAt, count);
    }
  }

  private final double perSecond;
  private final int burst;
  private final int reserve;
  private final LongSupplier clock;
  private final AtomicReference<State> state;

  /** The permits that are kept from the last in rank, on a route that ranks its checks. */
  public static int reserveFor(int burst) {
    return (int) Math.min(burst - 1, Math.ceil(RESERVE * burst));
  }

  /** A bucket that only {@link #add} refills. */
  public TokenBucket(int permits, int reserve) {
    this(permits, reserve, 0, Integer.MAX_VALUE, () -> 0);
  }

  private TokenBucket(
      int permits, int reserve, double perSecond, int burst, LongSupplier nanoClock) {
    this.perSecond = perSecond;
    this.burst = burst;
    this.reserve = reserve;
    this.clock = nanoClock;
    this.state = new AtomicReference<>(new State(permits, 0, nanoClock.getAsLong(), 0));
  }

  /** A bucket that starts full, and that time refills. */
  public static TokenBucket refilling(double perSecond, int burst, LongSupplier nanoClock) {
    return new TokenBucket(burst, reserveFor(burst), perSecond, burst, nanoClock);
  }

  /** Takes all of these permits, or none. */
  public boolean tryTake(int permits) {
    return ask(permits, permits, permits);
  }

  /** Whether it has a permit beyond this share of its reserve. A no counts as a request. */
  boolean hasMoreThan(double share) {
    return ask((int) Math.ceil(share * reserve) + 1, 0, 1);
  }

  /** Takes so many permits if it has the needed ones, and otherwise counts so many as refused. */
  private boolean ask(int needed, int taken, int refused) {
    while (true) {
      State before = current();
      long now = clock.getAsLong(); // Read second, so that it is never before the last refill.
      double earned = (now - before.refilledAt()) / 1e9 * perSecond;
      double due = Math.min(burst - before.held(), before.due() + earned);
      // What is due counts against the burst, so it can wait until the bucket has run out.
      int added = before.held() < needed ? (int) due : 0;
      int held = before.held() + added;
      boolean enough = held >= needed;
      int requests = before.requests() + (enough ? taken : refused);
      var after = new State(enough ? held - taken : held, due - added, now, requests);
      if (state.compareAndSet(before, after)) {
        return enough;
      }
    }
  }

  /** Adds permits, keeps no more than {@code most}, and returns how many more it now holds. */
  public int add(int permits, int most) {
    while (true) {
      State before = current();
      int held = (int) Math.min((long) before.held() + permits, most);
      if (state.compareAndSet(before, before.withHeld(held))) {
        return Math.max(0, held - before.held());
      }
    }
  }

  private State current() {
    return Objects.requireNonNull(state.get());
  }

  public int held() {
    return current().held();
  }

  /** How many permits were asked for since the last call, whether or not they were given. */
  public int takeRequests() {
    return state.getAndUpdate(before -> before.withRequests(0)).requests();
  }
}
