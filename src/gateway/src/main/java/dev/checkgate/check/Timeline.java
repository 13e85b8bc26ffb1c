package dev.checkgate.check;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.opentelemetry.api.trace.Span;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Scheduler;

/**
 * Where one check spent its time. It is used on the check's loop, and read only for reports, never
 * to decide anything. Time that has begun and not ended reaches to the present.
 */
public final class Timeline {
  private static final long NOT_WAITING = Long.MIN_VALUE;

  private final Scheduler clock;
  private long waitingSince = NOT_WAITING;
  private long waited;
  private int working;
  private long workingSince;
  private long worked;
  private @Nullable String validator;
  private @Nullable Span traced;
  private @Nullable CacheUse cacheUse;
  private long ageNanos = -1;

  public Timeline(Scheduler clock) {
    this.clock = clock;
  }

  public void beginWait() {
    waitingSince = now();
  }

  public void endWait() {
    waited = queueNanos();
    waitingSince = NOT_WAITING;
  }

  /** A blocking check or an attempt begins. Each must end at most once. */
  public void beginWork() {
    if (working++ == 0) {
      workingSince = now();
    }
  }

  public void endWork() {
    if (--working == 0) {
      worked += now() - workingSince;
    }
  }

  /** This validator has been called, or has answered. */
  public void noteValidator(String name) {
    validator = name;
  }

  /**
   * Notes what the cache did.
   *
   * @param ageNanos that of a kept answer; negative for any other
   */
  public void noteCacheUse(CacheUse use, long ageNanos) {
    this.cacheUse = use;
    this.ageNanos = ageNanos;
  }

  /** Null unless the check came to a cache. */
  public @Nullable CacheUse cacheUse() {
    return cacheUse;
  }

  public long ageNanos() {
    return ageNanos;
  }

  /** The check's span for OpenTelemetry; null until tracing has begun it. */
  public @Nullable Span traced() {
    return traced;
  }

  public void setTraced(Span span) {
    traced = span;
  }

  public long queueNanos() {
    return waitingSince == NOT_WAITING ? waited : waited + now() - waitingSince;
  }

  /** The time in blocking checks and at validators, over all attempts. An overlap counts once. */
  public long validatorNanos() {
    return working == 0 ? worked : worked + now() - workingSince;
  }

  /** The one that answered, or else the last one called. Null if none was. */
  public @Nullable String lastValidator() {
    return validator;
  }

  private long now() {
    return clock.now(NANOSECONDS);
  }
}
