package dev.checkgate.group;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Serializer;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One validator's circuit breaker. It calls nothing else from its serializer.
 *
 * <p>A window of calls is a blip at 5000 a second and an age at 5. So while closed, Resilience4j is
 * given one verdict for each slice of time, and opens when four of the last five were bad. While
 * half open it is given the one trial call.
 */
final class Breaker {
  /** What the rest of the gateway can do about this validator's failures. */
  enum Alternative {
    /** Another validator is doing well, so half the calls failing is too many. */
    ANOTHER_VALIDATOR,
    /** The limit can still fall, and a backlog is its job. */
    LOWER_LIMIT,
    /** Any answer is better than none, so every call must fail. */
    NONE
  }

  /** What a call's result did to the breaker. */
  enum Change {
    NONE,
    OPENED,
    CLOSED
  }

  /** Allows one call. A call begun before the breaker last opened is not taken for its trial. */
  record Permit(int openings) {}

  private static final long NEVER = Long.MAX_VALUE;
  private static final long SLICE_NANOS = MILLISECONDS.toNanos(100);
  private static final int SLICES = 5;
  private static final long FIRST_PAUSE_MILLIS = 400;
  private static final long LONGEST_PAUSE_MILLIS = 2000;

  /** Successes have stopped once none has come for this many of their usual gaps. */
  private static final int GAPS = 15;

  private static final long LONGEST_GAP_NANOS = MILLISECONDS.toNanos(2000);

  /** A caller's own earlier successes can make the gaps short, so error answers get this long. */
  private static final long ANSWERING_GRACE_NANOS = MILLISECONDS.toNanos(5000);

  private final Serializer updates = new Serializer();
  private final AtomicReference<Change> unreported = new AtomicReference<>(Change.NONE);
  private final CircuitBreaker circuit;
  private volatile Permit current = new Permit(0);
  private volatile long trialAt = NEVER;
  private long now;
  private Alternative alternative = Alternative.NONE;
  private long sliceStart;
  private int calls;
  private int failed;
  private int timedOut;
  private int excused;
  private long succeededAt = NEVER;
  private long usualGap;
  private boolean answering;

  Breaker(String name) {
    circuit =
        CircuitBreaker.of(
            name,
            CircuitBreakerConfig.custom()
                .slidingWindowSize(SLICES)
                .minimumNumberOfCalls(SLICES)
                .failureRateThreshold(80)
                .permittedNumberOfCallsInHalfOpenState(1)
                .waitIntervalFunctionInOpenState(this::pauseMillis)
                .recordResult(Boolean.FALSE::equals)
                .clock(new LoopClock())
                .build());
  }

  boolean isClosed() {
    return circuit.getState() == State.CLOSED;
  }

  boolean isDueATrial(long now) {
    return now > trialAt;
  }

  /** Returns null if the breaker allows no call. */
  @Nullable Permit tryAcquire(long now) {
    // Read first: if the breaker opens in between, this permit is already out of date.
    Permit permit = current;
    return isClosed() ? permit : updates.callNow(() -> tryTrial(now)).orElse(null);
  }

  private Optional<Permit> tryTrial(long now) {
    this.now = now;
    if (!circuit.tryAcquirePermission()) {
      return Optional.empty();
    }
    trialAt = NEVER;
    return Optional.of(current);
  }

  /**
   * Each change is returned once. If this call's result had to be queued, a later call gets the
   * change.
   */
  Change record(Permit permit, @Nullable Outcome outcome, Alternative alternative, long now) {
    updates.execute(() -> apply(permit, outcome, alternative, now));
    return unreported.get() == Change.NONE ? Change.NONE : unreported.getAndSet(Change.NONE);
  }

  private void apply(Permit permit, @Nullable Outcome outcome, Alternative alternative, long now) {
    Health health = outcome == null ? Health.UNKNOWN : outcome.validatorHealth();
    if (!permit.equals(current)) {
      return;
    }
    this.now = now;
    this.alternative = alternative;
    answering = outcome instanceof Outcome.Answered;
    Change change = isClosed() ? recordCall(health) : recordTrial(health);
    if (change != Change.NONE) {
      unreported.set(change);
    }
  }

  private Change recordCall(Health health) {
    if (health != Health.UNKNOWN) {
      addToSlice(health);
    }
    if (isClosed()) {
      return Change.NONE;
    }
    current = new Permit(current.openings() + 1);
    succeededAt = NEVER;
    return Change.OPENED;
  }

  private Change recordTrial(Health health) {
    if (health == Health.UNKNOWN) {
      circuit.releasePermission();
      trialAt = now - 1;
    } else {
      report(health == Health.HEALTHY);
      succeededAt = isClosed() ? now : NEVER;
    }
    return isClosed() ? Change.CLOSED : Change.NONE;
  }

  private void addToSlice(Health health) {
    calls++;
    if (health == Health.HEALTHY) {
      addSuccess();
    } else if (health == Health.TIMED_OUT) {
      timedOut++;
    } else {
      failed++;
    }
    int enough = alternative == Alternative.ANOTHER_VALIDATOR ? 1 : 3;
    if (calls >= enough && Math.abs(now - sliceStart) >= SLICE_NANOS) {
      judgeSlice();
      sliceStart = now;
      calls = 0;
      failed = 0;
      timedOut = 0;
    }
  }

  private void addSuccess() {
    if (now - sliceStart > 10 * SLICE_NANOS) {
      failed = 0; // Failures from before a lull must not turn a good answer into a bad verdict.
      timedOut = 0;
    }
    if (succeededAt != NEVER) {
      long gap = Math.min(LONGEST_GAP_NANOS, now - succeededAt);
      usualGap += usualGap == 0 ? gap : (gap - usualGap) / 8;
    }
    succeededAt = now;
  }

  private void judgeSlice() {
    boolean last = alternative != Alternative.ANOTHER_VALIDATOR;
    double tooMany = calls * (last ? 1 : 0.5);
    // One caller can send any number of checks that fail, but cannot stop the others' successes.
    long grace = Math.max(GAPS * usualGap, answering ? ANSWERING_GRACE_NANOS : 0);
    boolean stillSucceeding = last && succeededAt != NEVER && now - succeededAt < grace;
    if (failed + timedOut < tooMany || stillSucceeding) {
      excused = 0;
      report(true);
    } else if (alternative == Alternative.LOWER_LIMIT && failed < 0.9 * calls) {
      excused = Math.min(SLICES, excused + 1);
    } else {
      // The lower limit did not help, so the slices that waited for it count after all.
      for (int i = 0; i <= excused; i++) {
        report(false);
      }
      excused = 0;
    }
  }

  private void report(boolean good) {
    circuit.onResult(0, NANOSECONDS, good);
  }

  /** A trial risks a check that another validator would have answered, so those come less often. */
  private long pauseMillis(int attempt) {
    long millis =
        alternative == Alternative.ANOTHER_VALIDATOR
            ? Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS * attempt)
            : FIRST_PAUSE_MILLIS;
    trialAt = now + MILLISECONDS.toNanos(millis);
    return millis;
  }

  /** The event loops' time, which unlike the wall clock never steps back. */
  private final class LoopClock extends Clock {
    @Override
    public Instant instant() {
      return Instant.EPOCH.plusNanos(now);
    }

    @Override
    public ZoneId getZone() {
      return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
      return this;
    }
  }
}
