package dev.checkgate.admission;

import dev.checkgate.check.Call;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Throttle;
import dev.checkgate.limit.AdaptiveLimit;
import dev.checkgate.limit.Reading;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.reactor.bulkhead.operator.BulkheadOperator;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bulkhead: one slot for each check that is past the waiting room. A limit below the ceiling is
 * kept by withholding permits, because resizing the bulkhead would park the event loop.
 */
public final class Slots implements Throttle {
  private static final Logger log = LoggerFactory.getLogger(Slots.class);
  private static final long MARGIN_NANOS = Deadline.MARGIN.toNanos();

  private final int ceiling;
  private final boolean adaptive;
  private final boolean blocking;
  private final Bulkhead bulkhead;
  private final BulkheadOperator<Outcome> operator;
  private final AdaptiveLimit rule;
  private int withheld;
  private boolean lowered;

  /**
   * The nanoseconds that a slot may be held, the rule's unit of time; zero until a call brings it.
   */
  private double timeout;

  private double validatorHeardAt = Double.NEGATIVE_INFINITY;
  private double meanNanos;
  private double deviationNanos;

  /**
   * @param blocking whether a blocking check also runs in the slot, which only the SLA bounds
   */
  public Slots(int ceiling, boolean adaptive, boolean blocking) {
    this.blocking = blocking;
    this.ceiling = ceiling;
    this.adaptive = adaptive;
    this.rule = new AdaptiveLimit(ceiling);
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

  public synchronized int limit() {
    return rule.limit();
  }

  public synchronized int inFlight() {
    return ceiling - withheld - bulkhead.getMetrics().getAvailableConcurrentCalls();
  }

  /** Negative after a cut, until enough calls have ended. */
  synchronized int free() {
    applyLimit();
    return limit() - inFlight();
  }

  BulkheadOperator<Outcome> operator() {
    return operator;
  }

  /** The time in which most answers have lately come; zero before the first. */
  synchronized long neededNanos() {
    // Capped, so that a slow validator does not close the waiting room.
    return (long) Math.min(meanNanos + 1.5 * deviationNanos, 0.9 * timeout);
  }

  /** Notes that a check found no free slot. */
  synchronized void reached(Deadline deadline, long now) {
    timeout = timeoutOf(deadline);
    rule.reached(now / timeout);
  }

  /** Learns from a call that got its slot at the given time, as one of so many in flight. */
  synchronized void record(Call call, Health health, long admittedAt, int inFlight) {
    if (health == Health.UNKNOWN || health == Health.FAILED) {
      return;
    }
    Deadline deadline = call.deadline();
    timeout = timeoutOf(deadline);
    long now = deadline.now();
    if (call.trace().validator() != null) {
      validatorHeardAt = now / timeout;
    } else if (health != Health.TIMED_OUT && now / timeout - validatorHeardAt < 4) {
      return; // A blocking check's own answers, 429 included, say nothing about the validator.
    }
    long nanos = now - admittedAt;
    if (health == Health.HEALTHY) {
      meanNanos += (meanNanos == 0 ? 1 : 0.05) * (nanos - meanNanos);
      deviationNanos += 0.05 * (Math.abs(nanos - meanNanos) - deviationNanos);
    }
    if (adaptive) {
      rule.record(new Reading(health, nanos / timeout, inFlight, now / timeout));
    }
  }

  @Override
  public synchronized boolean isExhausted(long now) {
    return !adaptive || (timeout > 0 && rule.isExhausted(now / timeout));
  }

  @Override
  public synchronized void validatorLost(long failingSince, long now) {
    if (timeout > 0) {
      rule.undoCutsSince(failingSince / timeout);
    }
  }

  private void applyLimit() {
    int wanted = ceiling - rule.limit();
    while (withheld < wanted && bulkhead.tryAcquirePermission()) {
      withheld++;
    }
    while (withheld > wanted) {
      bulkhead.releasePermission();
      withheld--;
    }
    if (lowered != (wanted > 0)) {
      lowered = !lowered;
      if (lowered) {
        log.warn("Answers are late or turned away: limiting calls in flight to {}", rule.limit());
      } else {
        log.info("The limit is back at its ceiling of {}", ceiling);
      }
    }
  }

  private double timeoutOf(Deadline deadline) {
    long sla = deadline.slaNanos() - MARGIN_NANOS;
    return Math.max(1, blocking ? sla : Math.min(deadline.timeoutNanos(), sla));
  }
}
