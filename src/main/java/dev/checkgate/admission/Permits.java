package dev.checkgate.admission;

import dev.checkgate.check.ConnectionWait;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Serializer;
import dev.checkgate.limit.Limit;
import dev.checkgate.limit.Ticket;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.reactor.bulkhead.operator.BulkheadOperator;
import java.time.Duration;

/**
 * Resilience4j's bulkhead, kept at the size that a {@link Limit} asks for. The bulkhead is as large
 * as the highest ceiling so far and this class holds the surplus permits, because shrinking it
 * would park the event loop. The limit and the permits' number change only in the serializer.
 */
public final class Permits {

  /** The weight of one answer in the moving averages. */
  private static final double WEIGHT = 0.05;

  private final Serializer updates = new Serializer();
  private final LimitLog log;
  private final Bulkhead bulkhead;
  private final BulkheadOperator<Outcome> operator;

  private Limit rule;
  private volatile long longestHoldNanos;
  private int size;
  private volatile int ceiling;
  private volatile int limit;

  /** The permits that calls hold or may take. The rest of the bulkhead's are withheld. */
  private volatile int issued;

  private volatile boolean exhausted;
  private volatile long neededNanos;
  private volatile double meanNanos;
  private double deviationNanos;

  /**
   * @param route its name, for the log
   * @param rule a new limit, which starts at the ceiling
   * @param longestHold how long a check can hold a permit
   */
  public Permits(String route, Limit rule, Duration longestHold) {
    this.log = new LimitLog(route);
    this.rule = rule;
    this.ceiling = rule.limit();
    this.size = ceiling;
    this.issued = ceiling;
    this.limit = ceiling;
    this.exhausted = rule.isExhausted(0);
    this.longestHoldNanos = longestHold.toNanos();
    this.bulkhead =
        Bulkhead.of(
            "validators",
            BulkheadConfig.custom()
                .maxConcurrentCalls(ceiling)
                .maxWaitDuration(Duration.ZERO) // Any other value parks the event loop.
                .fairCallHandlingStrategyEnabled(false)
                .writableStackTraceEnabled(false)
                .build());
    this.operator = BulkheadOperator.of(bulkhead);
  }

  /**
   * Takes new settings, as the constructor does, and keeps what has been learnt. Calls under way
   * keep their permits. Not for an event loop.
   */
  public void reconfigure(Limit fresh, Duration longestHold) {
    updates.runNow(() -> adopt(fresh, longestHold));
  }

  private void adopt(Limit fresh, Duration longestHold) {
    ceiling = fresh.limit();
    if (ceiling > size) {
      bulkhead.changeConfig(
          BulkheadConfig.from(bulkhead.getBulkheadConfig()).maxConcurrentCalls(ceiling).build());
      issued = issued + ceiling - size;
      size = ceiling;
    }
    longestHoldNanos = longestHold.toNanos();
    neededNanos = Math.min(neededNanos, mostNeededNanos());
    rule = fresh.succeed(rule);
    limit = rule.limit();
    resize();
  }

  public int ceiling() {
    return ceiling;
  }

  public int limit() {
    return limit;
  }

  public int inFlight() {
    int before = issued;
    int free = available();
    // Read twice, or a resize on another loop could pass for a surge.
    return Math.max(0, Math.min(before, issued) - free);
  }

  public Limit.State state() {
    return updates.callNow(() -> rule.state());
  }

  public double baselineSeconds() {
    return updates.callNow(() -> rule.baseline());
  }

  public double targetSeconds() {
    return updates.callNow(() -> rule.target());
  }

  /** Whether load has been cut for so long that a backlog no longer explains timeouts. */
  public boolean isExhausted() {
    return exhausted;
  }

  /** Notes that a breaker is open, and whether all are. */
  public void validatorLost(boolean noneLeft, long now) {
    updates.execute(
        () -> {
          rule.validatorLost(noneLeft);
          followRule(now);
        });
  }

  BulkheadOperator<Outcome> operator() {
    return operator;
  }

  /** After a cut, takes the permits that calls have since given back. */
  void withholdSurplus() {
    if (issued > limit) {
      updates.runNow(this::resize);
    }
  }

  /**
   * Frees one permit beyond the limit, though not beyond the ceiling, for a check to take at once.
   */
  void lend() {
    updates.runNow(
        () -> {
          int before = issued;
          if (before < ceiling) {
            issued = before + 1;
            bulkhead.releasePermission();
          }
        });
  }

  boolean hasFree() {
    withholdSurplus();
    return available() > 0;
  }

  /** The time in which most answers have lately come; zero before the first. */
  long neededNanos() {
    return neededNanos;
  }

  /** About how many permits come free in this time while all are in use; infinite until known. */
  double releasesIn(long nanos) {
    return (double) limit * nanos / meanNanos;
  }

  /** Notes that the bulkhead refused a check. */
  void reached(long now) {
    updates.execute(
        () -> {
          rule.reached(seconds(now));
          followRule(now);
        });
  }

  /** Notes that a call begins now. Its ticket must be ended exactly once. */
  public Ticket begin(Deadline deadline, ConnectionWait connecting) {
    long now = deadline.now();
    long budget = Math.min(longestHoldNanos, deadline.remaining());
    var ticket = new Ticket(seconds(now), seconds(budget), inFlight(), connecting);
    updates.execute(
        () -> {
          rule.begin(ticket);
          followRule(now);
        });
    return ticket;
  }

  public void end(Ticket ticket, Health health, long now) {
    updates.execute(() -> learn(ticket, health, now));
  }

  private void learn(Ticket ticket, Health health, long now) {
    if (health == Health.HEALTHY) {
      double nanos = 1e9 * (seconds(now) - ticket.sentAt);
      double mean = meanNanos;
      meanNanos = mean + (mean == 0 ? 1 : WEIGHT) * (nanos - mean);
      deviationNanos += WEIGHT * (Math.abs(nanos - meanNanos) - deviationNanos);
      neededNanos = Math.min((long) (meanNanos + 1.5 * deviationNanos), mostNeededNanos());
    }
    rule.end(ticket, health, seconds(now));
    followRule(now);
  }

  /** A cap, so that checks can still wait briefly for a slow validator. */
  private long mostNeededNanos() {
    return (long) (0.9 * longestHoldNanos);
  }

  private void followRule(long now) {
    exhausted = rule.isExhausted(seconds(now));
    log.observe(rule, seconds(now));
    if (rule.limit() != limit) {
      limit = rule.limit();
      resize();
    }
  }

  private static double seconds(long nanos) {
    return nanos / 1e9;
  }

  private void resize() {
    int count = issued;
    while (count > limit && bulkhead.tryAcquirePermission()) {
      issued = --count;
    }
    while (count < limit) {
      issued = ++count;
      bulkhead.releasePermission();
    }
  }

  int available() {
    return bulkhead.getMetrics().getAvailableConcurrentCalls();
  }
}
