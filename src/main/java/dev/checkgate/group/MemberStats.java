package dev.checkgate.group;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.check.Health;
import dev.checkgate.check.Serializer;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What the balancer knows of one validator. Calls that end update it through its serializer, and
 * the balancer reads the results without a lock.
 */
final class MemberStats {
  /** The weight of one call in the shares of failures. */
  private static final double WEIGHT = 0.05;

  /** Latency counts steeply, so it must move slowly, or load would swing between validators. */
  private static final long LATENCY_MEMORY_NANOS = MILLISECONDS.toNanos(3000);

  private static final long PROBE_NANOS = MILLISECONDS.toNanos(1000);
  private static final long PROBE_FAILED_NANOS = MILLISECONDS.toNanos(100);

  /** How many calls a validator may be ahead of an even share, or behind it. */
  private static final double MOST_CREDIT = 4;

  /** A validator has room while its slower answers would still take less of the timeout. */
  private static final double ROOM = 0.93;

  private final Serializer updates = new Serializer();
  private final AtomicInteger outstanding = new AtomicInteger();

  /** Only reports read it. */
  private final Map<Health, Long> ended = new EnumMap<>(Health.class);

  // Answers and timeouts.
  private volatile double latency;
  private double latencyWhenWell;
  private long lastTimedAt;
  private long timedCalls;

  // Healthy answers alone, over about one round trip.
  private volatile double answerNanos;
  private volatile double answerDeviation;
  private volatile double answeredAmong;

  // Failures.
  private volatile double failureShare;
  private volatile boolean lastFailed;
  private volatile double penalty = 1;
  private long lastWellAt;
  private double quickFailureShare;
  private long lastEndedAt;
  private long recoveredAt = Long.MIN_VALUE;

  // Written in the balancer's serializer. A volatile write would cost each check a fence for each
  // validator.
  private final AtomicLong creditBits = new AtomicLong(Double.doubleToRawLongBits(0));
  private final AtomicLong lastPickedAt = new AtomicLong(Long.MIN_VALUE / 2);

  int outstanding() {
    return outstanding.get();
  }

  long latencyNanos() {
    return (long) latency;
  }

  Map<Health, Long> ended() {
    return updates.callNow(() -> new EnumMap<>(ended));
  }

  boolean isSucceeding() {
    return failureShare < 0.2 && !lastFailed;
  }

  /**
   * Lower is better. The sixth power moves load off a small validator before its queue reaches the
   * timeout. The penalty makes up for the calls that a quick failure does not leave outstanding.
   */
  double cost(long unknownLatency) {
    double nanos = latency > 0 ? latency : (double) unknownLatency;
    double cube = nanos * nanos * nanos;
    return (outstanding() + 1) * cube * cube * penalty;
  }

  /** Whether it would answer one more call in time, even if every call had to queue. */
  boolean hasRoom(long timeoutNanos) {
    double slowAnswer = answerNanos + 2 * answerDeviation;
    double fitting = slowAnswer == 0 ? 0 : answeredAmong * ROOM * timeoutNanos / slowAnswer;
    return isSucceeding() && outstanding() < fitting + 2;
  }

  boolean isOwedCalls() {
    return credit() > 0;
  }

  boolean hasHadItsShare() {
    return credit() <= -1;
  }

  void addCredit(double calls) {
    setCredit(Math.min(MOST_CREDIT, credit() + calls));
  }

  void picked(long now) {
    setCredit(Math.max(-MOST_CREDIT, credit() - 1));
    lastPickedAt.setRelease(now);
  }

  private double credit() {
    return Double.longBitsToDouble(creditBits.get());
  }

  private void setCredit(double calls) {
    creditBits.setRelease(Double.doubleToRawLongBits(calls));
  }

  long lastPickedAt() {
    return lastPickedAt.get();
  }

  boolean isDueAProbe(long now) {
    return now - lastPickedAt() >= (lastFailed ? PROBE_FAILED_NANOS : PROBE_NANOS);
  }

  /** Returns how many calls are now outstanding. */
  int begin() {
    return outstanding.incrementAndGet();
  }

  /** Ends a call that was sent at the given time, as one of so many outstanding. */
  void end(Health health, long startedAt, int among, long now) {
    outstanding.decrementAndGet();
    updates.execute(() -> addCall(health, startedAt, among, now));
  }

  private void addCall(Health health, long startedAt, int among, long now) {
    ended.merge(health, 1L, Long::sum);
    if (health == Health.UNKNOWN || startedAt < recoveredAt) {
      return;
    }
    long nanos = Math.max(1, now - startedAt);
    if (health == Health.HEALTHY) {
      addAnswer(nanos, among);
      addLatency((double) nanos, now);
    } else if (health == Health.TIMED_OUT) {
      addLatency(1.2 * nanos, now); // The answer would have come later still.
    }
    addResult(health, now);
    if (isSucceeding()) {
      lastWellAt = startedAt;
      latencyWhenWell = latency;
    }
  }

  /**
   * Forgets an outage once a trial has succeeded. A brief one may have been this validator's own
   * overload, so it keeps the latency that will spare it.
   */
  void recover(long now) {
    updates.execute(() -> forgetOutage(now));
  }

  private void forgetOutage(long now) {
    if (now - lastWellAt > LATENCY_MEMORY_NANOS && latencyWhenWell > 0) {
      latency = latencyWhenWell;
    }
    recoveredAt = now;
    lastFailed = false;
    failureShare = 0;
    quickFailureShare = 0;
    penalty = 1;
  }

  private void addAnswer(long nanos, int among) {
    double mean = answerNanos;
    double weight = mean == 0 ? 1 : 1.0 / (among + 4);
    answerNanos = average(mean, (double) nanos, weight);
    answerDeviation = average(answerDeviation, mean == 0 ? 0 : Math.abs(nanos - mean), weight);
    answeredAmong = average(answeredAmong, among, weight);
  }

  private void addLatency(double nanos, long now) {
    double weight =
        Math.max(1.0 / ++timedCalls, weightOfGap(now - lastTimedAt, LATENCY_MEMORY_NANOS));
    latency = average(latency, nanos, weight);
    lastTimedAt = now;
  }

  private void addResult(Health health, long now) {
    boolean failed = health != Health.HEALTHY;
    double weight = Math.max(WEIGHT, weightOfGap(now - lastEndedAt, PROBE_NANOS));
    lastEndedAt = now;
    lastFailed = failed;
    failureShare = average(failureShare, failed ? 1 : 0, weight);
    quickFailureShare =
        average(quickFailureShare, failed && health != Health.TIMED_OUT ? 1 : 0, weight);
    // 1.1 at 10%, 20 at 50%, and beyond any count of outstanding calls at 100%.
    penalty = Math.exp(12 * quickFailureShare * quickFailureShare);
  }

  private static double average(double before, double sample, double weight) {
    return before + weight * (sample - before);
  }

  /** A call after a long gap says more than one of many, since all else is old. */
  private static double weightOfGap(long gap, long memory) {
    return Math.min(0.3, (double) gap / memory);
  }
}
