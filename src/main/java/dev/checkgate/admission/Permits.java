package dev.checkgate.admission;

import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.limit.Limit;
import dev.checkgate.limit.Reading;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.reactor.bulkhead.operator.BulkheadOperator;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resilience4j's bulkhead, kept at the size that a {@link Limit} asks for. The bulkhead is as large
 * as the ceiling and this class holds the surplus permits, because resizing it would park the event
 * loop. Only changes to the limit take the lock, and nothing is called out to under it.
 */
public final class Permits {
  private static final Logger log = LoggerFactory.getLogger(Permits.class);

  /** The weight of one answer in the moving averages. */
  private static final double WEIGHT = 0.05;

  private final Limit rule;
  private final int ceiling;
  private final double unitNanos;
  private final Bulkhead bulkhead;
  private final BulkheadOperator<Outcome> operator;

  private volatile int limit;
  private volatile int withheld;
  private volatile boolean exhausted;
  private volatile long neededNanos;
  private double meanNanos;
  private double deviationNanos;

  /**
   * @param rule a new limit, which starts at the ceiling
   * @param longestHold how long a check can hold a permit; the rule's unit of time
   */
  public Permits(Limit rule, Duration longestHold) {
    this.rule = rule;
    this.ceiling = rule.limit();
    this.limit = ceiling;
    this.exhausted = rule.isExhausted(0);
    this.unitNanos = (double) longestHold.toNanos();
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

  public int ceiling() {
    return ceiling;
  }

  public int limit() {
    return limit;
  }

  public int inFlight() {
    return Math.max(0, ceiling - withheld - available());
  }

  /** Whether load has been cut as far as it will be, so that overload explains no failure. */
  public boolean isExhausted() {
    return exhausted;
  }

  /** Notes that a breaker opened on a validator that has been failing since the given time. */
  public synchronized void validatorLost(long failingSince, long now) {
    rule.undoCutsSince(failingSince / unitNanos);
    followRule(now);
  }

  BulkheadOperator<Outcome> operator() {
    return operator;
  }

  /** After a cut, takes the permits that calls have since given back. */
  void withholdSurplus() {
    if (withheld < ceiling - limit) {
      resize();
    }
  }

  boolean hasFree() {
    withholdSurplus();
    return available() > 0;
  }

  /** The time in which most answers have lately come; zero before the first. */
  long neededNanos() {
    return neededNanos;
  }

  /** Notes that the bulkhead refused a check. */
  synchronized void reached(long now) {
    rule.reached(now / unitNanos);
    followRule(now);
  }

  /** Learns from a check that got its permit at the given time, as one of so many in flight. */
  public synchronized void record(Health health, long admittedAt, int inFlight, long now) {
    if (health == Health.UNKNOWN || health == Health.FAILED) {
      return; // Less load cures no error.
    }
    long nanos = now - admittedAt;
    if (health == Health.HEALTHY) {
      meanNanos += (meanNanos == 0 ? 1 : WEIGHT) * (nanos - meanNanos);
      deviationNanos += WEIGHT * (Math.abs(nanos - meanNanos) - deviationNanos);
      // Capped, so that checks can still wait briefly for a slow validator.
      neededNanos = (long) Math.min(meanNanos + 1.5 * deviationNanos, 0.9 * unitNanos);
    }
    rule.record(new Reading(health, nanos / unitNanos, Math.max(1, inFlight), now / unitNanos));
    followRule(now);
  }

  private void followRule(long now) {
    exhausted = rule.isExhausted(now / unitNanos);
    int before = limit;
    int after = rule.limit();
    if (after == before) {
      return;
    }
    limit = after;
    resize();
    if (before == ceiling) {
      log.warn("Answers are late or turned away: limiting calls in flight to {}", after);
    } else if (after == ceiling) {
      log.info("The limit is back at its ceiling of {}", ceiling);
    }
  }

  private synchronized void resize() {
    int held = withheld;
    while (held < ceiling - limit && bulkhead.tryAcquirePermission()) {
      withheld = ++held;
    }
    while (held > ceiling - limit) {
      withheld = --held;
      bulkhead.releasePermission();
    }
  }

  private int available() {
    return bulkhead.getMetrics().getAvailableConcurrentCalls();
  }
}
