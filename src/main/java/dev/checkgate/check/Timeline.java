package dev.checkgate.check;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Scheduler;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Where one check spent its time. It travels in Reactor's context and is used on the check's loop.
 * Stages add spans to it. It is read only for reports, never to decide anything.
 */
public final class Timeline {
  private final Scheduler clock;
  private final List<Span> waits = new ArrayList<>(0);
  private final List<Span> work = new ArrayList<>(1);
  private @Nullable String lastValidator;
  private @Nullable String answeredBy;
  private io.opentelemetry.api.trace.@Nullable Span traced;

  public Timeline(Scheduler clock) {
    this.clock = clock;
  }

  /** The subscriber's timeline, or one that nobody will read. */
  public static Timeline of(ContextView context, Call call) {
    Timeline given = context.getOrDefault(Timeline.class, null);
    return given != null ? given : new Timeline(call.deadline().loop());
  }

  public Context addTo(Context context) {
    return context.put(Timeline.class, this);
  }

  public Span beginWait() {
    return new Span(waits);
  }

  public Span beginBlockingCheck() {
    return new Span(work);
  }

  public Span beginAttempt(Attempt attempt) {
    lastValidator = attempt.validator();
    return new Span(work);
  }

  public void noteAnswer(Attempt attempt) {
    answeredBy = attempt.validator();
  }

  /** The check's span for OpenTelemetry; null until tracing has begun it. */
  public io.opentelemetry.api.trace.@Nullable Span traced() {
    return traced;
  }

  public void setTraced(io.opentelemetry.api.trace.Span span) {
    traced = span;
  }

  public long queueNanos() {
    return sum(waits);
  }

  /** The time in blocking checks and at validators, over all attempts. An overlap counts once. */
  public long validatorNanos() {
    return sum(work);
  }

  /** The one that answered, or else the last one called. Null if none was. */
  public @Nullable String lastValidator() {
    return answeredBy != null ? answeredBy : lastValidator;
  }

  private static long sum(List<Span> spans) {
    long total = 0;
    long countedTo = Long.MIN_VALUE;
    for (int i = 0; i < spans.size(); i++) {
      Span span = spans.get(i);
      long from = Math.max(countedTo, span.startedAt);
      countedTo = Math.max(from, span.startedAt + span.nanos());
      total += countedTo - from;
    }
    return total;
  }

  /** A stretch of time. Until it is ended, it reaches to the present. */
  public final class Span {
    private final long startedAt = clock.now(NANOSECONDS);
    private long length = -1;

    private Span(List<Span> spans) {
      spans.add(this);
    }

    /** Ending it again changes nothing. */
    public void end() {
      length = nanos();
    }

    private long nanos() {
      return length >= 0 ? length : clock.now(NANOSECONDS) - startedAt;
    }
  }
}
