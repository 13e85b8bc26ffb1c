package dev.checkgate.group;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.check.Checker;
import dev.checkgate.check.Health;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.concurrent.atomic.AtomicInteger;

/** One validator and what the balancer knows of it. It changes only under the balancer's lock. */
public final class Validator {
  /** The weight of one call in the shares of failures. */
  private static final double WEIGHT = 0.05;

  /** Latency counts steeply, so it must move slowly, or load would slosh between validators. */
  private static final long LATENCY_NANOS = MILLISECONDS.toNanos(3000);

  private static final long RECHECK_NANOS = MILLISECONDS.toNanos(1000);
  private static final long RECHECK_FAILED_NANOS = MILLISECONDS.toNanos(100);

  private final String name;
  final Checker exchange;
  final Breaker breaker;

  private final AtomicInteger outstanding = new AtomicInteger();
  private volatile double latency;
  private double failureShare;
  private double penalty = 1;
  private double fastFailureShare;
  private long lastEndedAt;
  private boolean lastFailed;
  private long lastCalledAt;
  private long lastWellAt;
  private double latencyWhenWell;
  private long lastTimedAt;
  private long timedCalls;

  /** Counts the breaker's openings, so that a call begun before one is not taken for its trial. */
  int openings;

  /**
   * @param exchange one exchange with the validator, timeout included
   */
  public Validator(String name, Checker exchange) {
    this.name = name;
    this.exchange = exchange;
    this.breaker = new Breaker(name);
  }

  public String name() {
    return name;
  }

  public State state() {
    return breaker.state();
  }

  public int outstanding() {
    return outstanding.get();
  }

  /** A moving average over answers and timeouts; zero before the first. */
  public long latencyNanos() {
    return (long) latency;
  }

  /**
   * Lower is better. The power moves load off a small validator before its queue reaches the
   * timeout. The penalty makes up for the calls that a fast failure does not leave outstanding.
   */
  double cost(double unknownLatency) {
    double nanos = latency > 0 ? latency : unknownLatency;
    double cube = nanos * nanos * nanos;
    return (outstanding() + 1) * cube * cube * penalty;
  }

  /** A validator that looks bad gets no calls, and without calls it could never look better. */
  boolean isDueACall(long now) {
    return Math.abs(now - lastCalledAt) >= (lastFailed ? RECHECK_FAILED_NANOS : RECHECK_NANOS);
  }

  boolean isDoingWell() {
    return failureShare < 0.2 && !lastFailed && state() == State.CLOSED;
  }

  /** When the last call that it answered well was sent. */
  long lastWellAt() {
    return lastWellAt;
  }

  void begin(long now) {
    outstanding.incrementAndGet();
    lastCalledAt = now;
  }

  void end(Health health, long startedAt, long now) {
    outstanding.decrementAndGet();
    if (health == Health.UNKNOWN) {
      return;
    }
    lastFailed = health != Health.HEALTHY;
    boolean failedFast = lastFailed && health != Health.TIMED_OUT;
    if (!failedFast) {
      // The answer to a call that timed out would have come later still.
      double nanos = Math.max(1, now - startedAt) * (lastFailed ? 1.2 : 1);
      double weight = Math.max(1.0 / ++timedCalls, weightOfGap(now - lastTimedAt, LATENCY_NANOS));
      double before = latency;
      latency = before + weight * (nanos - before);
      lastTimedAt = now;
    }
    double weight = Math.max(WEIGHT, weightOfGap(now - lastEndedAt, RECHECK_NANOS));
    lastEndedAt = now;
    failureShare += weight * ((lastFailed ? 1 : 0) - failureShare);
    fastFailureShare += weight * ((failedFast ? 1 : 0) - fastFailureShare);
    // 1.1 at 10%, 20 at 50%, and beyond any count of outstanding calls at 100%.
    penalty = Math.exp(12 * fastFailureShare * fastFailureShare);
    if (isDoingWell()) {
      lastWellAt = startedAt;
      latencyWhenWell = latency;
    }
  }

  /** A call after a long gap says more than one of many, since all else is old. */
  private static double weightOfGap(long gap, long memory) {
    return Math.min(0.3, (double) gap / memory);
  }

  /**
   * Forgets the outage once a trial call has succeeded. A brief one may have been this validator's
   * own overload, so it keeps the latency that will spare it.
   */
  void recover(long now) {
    if (now - lastWellAt > LATENCY_NANOS && latencyWhenWell > 0) {
      latency = latencyWhenWell;
    }
    failureShare = 0;
    fastFailureShare = 0;
    penalty = 1;
  }
}
