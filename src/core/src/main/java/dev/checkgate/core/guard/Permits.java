package dev.checkgate.core.guard;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.Latency;
import dev.checkgate.core.Standing;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.core.limit.Ticket;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/**
 * The permits for one group of validators: as many as a {@link Limit} asks for, which learns from
 * each.
 */
public final class Permits {
  /** The weight of one answer in the group's latency. */
  private static final double WEIGHT = 0.05;

  /** What the limit believes. The latencies are zero until they are known. */
  public record View(Limit.State state, double baselineSeconds, double targetSeconds) {}

  final Slots slots;
  final WaitQueue queue = new WaitQueue(this);

  private final Latency latency = new Latency();
  private final Rivals rivals = new Rivals();

  // The limit and its log are used only in the serializer.
  private final Serializer updates = new Serializer();
  private final LimitLog log;
  private Limit rule;

  private volatile int ceiling;
  private volatile long longestHoldNanos;
  private volatile boolean clearingBacklog;
  private volatile View view = new View(Limit.State.OPEN, 0, 0);

  /** Until this time permits count as scarce, because a check has just found none. */
  private volatile long scarceUntil = Long.MIN_VALUE;

  /**
   * @param name for the log, such as "route default"
   * @param rule a new limit, which starts at the ceiling
   * @param longestHold how long a check can hold a permit
   */
  public Permits(String name, Limit rule, Duration longestHold) {
    this.log = new LimitLog(name);
    this.rule = rule;
    this.ceiling = rule.limit();
    this.slots = new Slots(ceiling);
    this.longestHoldNanos = longestHold.toNanos();
  }

  /** Takes new settings, and keeps what has been learnt. Calls under way keep their permits. */
  public void reconfigure(Limit fresh, Duration longestHold) {
    longestHoldNanos = longestHold.toNanos();
    updates.execute(
        () -> {
          ceiling = fresh.limit();
          rule = fresh.succeed(rule);
          slots.resize(rule.limit());
        });
    queue.dispatch();
  }

  /** A permit that no check is waiting for, for an extra call that teaches the limit nothing. */
  public @Nullable Permit trySpare(Deadline deadline) {
    Disposable slot = waiting() == 0 ? slots.tryTake() : null;
    return slot == null ? null : new Permit(this, slot, deadline, null);
  }

  public int ceiling() {
    return ceiling;
  }

  /** A limit of under one counts as one. */
  public int limit() {
    return Math.max(1, slots.size());
  }

  public int inFlight() {
    return slots.inUse();
  }

  public int waiting() {
    return queue.size();
  }

  /** That of healthy answers, from whichever validator. */
  public Latency latency() {
    return latency;
  }

  /** While another thread is updating the limit, this is the view that was last asked for. */
  public View view() {
    updates.offer(() -> view = new View(rule.state(), rule.baseline(), rule.target()));
    return view;
  }

  /** The one thing that the breakers hear from the limit. */
  public boolean isClearingBacklog() {
    return clearingBacklog;
  }

  boolean areScarce(long now) {
    return now < scarceUntil;
  }

  /** Why a check got no permit. */
  Cause shortage() {
    return limit() < ceiling ? Cause.LIMIT : Cause.CEILING;
  }

  /** How long a check can wait and still have the time in which most answers have lately come. */
  long spareNanos(Deadline deadline) {
    // Capped, so that checks can still wait briefly for a slow validator.
    return deadline.remaining()
        - Math.min(latency.plusDeviations(1.5), (long) (0.9 * longestHoldNanos));
  }

  /** A limit of zero has no call whose end would raise it. */
  void wake(Deadline deadline) {
    if (slots.size() == 0) {
      long now = deadline.now();
      updates.offer(
          () -> {
            rule.advance(seconds(now));
            follow(now);
          });
      queue.dispatch();
    }
  }

  /** Notes that a check found no free permit. */
  void reached(Deadline deadline) {
    long now = deadline.now();
    scarceUntil = now + deadline.slaNanos();
    updates.offer(
        () -> {
          rule.reached(seconds(now));
          follow(now);
        });
  }

  /**
   * Notes that a call begins. Its ticket must be learnt from once. Null if there is no time for it.
   */
  @Nullable Ticket begin(Deadline deadline, Standing standing) {
    long now = deadline.now();
    long budget = Math.min(longestHoldNanos, deadline.dueAt() - now);
    var ticket =
        new Ticket(seconds(now), seconds(budget), inFlight(), rivals.outrank(standing, now));
    boolean taken =
        updates.offer(
            () -> {
              rule.begin(ticket);
              follow(now);
            });
    return taken ? ticket : null;
  }

  void learn(Ticket ticket, Health health, long now) {
    if (health == Health.HEALTHY) {
      latency.add(Math.round(1e9 * ticket.age(seconds(now))), WEIGHT);
    }
    updates.execute(
        () -> {
          rule.end(ticket, health, seconds(now));
          follow(now);
        });
  }

  private void follow(long now) {
    if (rule.isClearingBacklog(seconds(now)) != clearingBacklog) {
      clearingBacklog = rule.isClearingBacklog(seconds(now));
    }
    log.observe(rule, seconds(now));
    slots.resize(rule.limit());
  }

  private static double seconds(long nanos) {
    return nanos / 1e9;
  }
}
