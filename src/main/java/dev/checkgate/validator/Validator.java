package dev.checkgate.validator;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.check.Checker;
import dev.checkgate.check.Health;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.concurrent.atomic.AtomicInteger;

/** One validator and what the balancer knows of it. It changes only under the balancer's lock. */
public final class Validator {
  /** The weight of one call in the moving averages. */
  private static final double WEIGHT = 0.05;

  private static final double LATENCY_NANOS = 3e9;

  private static final long RECHECK_NANOS = MILLISECONDS.toNanos(1000);
  private static final long RECHECK_FAILED_NANOS = MILLISECONDS.toNanos(100);

  private final String name;
  final Checker exchange;
  final Breaker breaker;

  private final AtomicInteger outstanding = new AtomicInteger();
  private volatile double latency;
  private double failureShare;
  private double penalty = 1;
  private double quickShare;
  private long lastEndedAt;
  private boolean lastFailed;
  private long lastCalledAt;
  private long lastWellAt;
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

  /** Lower is better. Failing fast shortens neither the latency nor, in effect, the queue. */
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
    if (health == Health.HEALTHY || health == Health.TIMED_OUT) {
      double nanos = Math.max(1, now - startedAt) * (health == Health.HEALTHY ? 1 : 1.2);
      double weight =
          Math.max(1.0 / ++timedCalls, Math.min(0.3, (now - lastTimedAt) / LATENCY_NANOS));
      double before = latency;
      latency = before + weight * (nanos - before);
      lastTimedAt = now;
    }
    lastFailed = health != Health.HEALTHY;
    failureShare += WEIGHT * ((lastFailed ? 1 : 0) - failureShare);
    // 1.6 at 5% failing, 20 at 30%, and beyond any count of outstanding calls at 100%.
    boolean quick = lastFailed && health != Health.TIMED_OUT;
    quickShare +=
        Math.max(WEIGHT, Math.min(0.3, (now - lastEndedAt) / 1e9)) * ((quick ? 1 : 0) - quickShare);
    lastEndedAt = now;
    penalty = Math.exp(12 * quickShare * quickShare);
    if (isDoingWell()) {
      lastWellAt = startedAt;
    }
  }

  /** Forgets the outage once a trial call has succeeded. */
  void recover() {
    failureShare = 0;
    quickShare = 0;
    penalty = 1;
  }
}
