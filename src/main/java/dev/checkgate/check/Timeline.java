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

  public long queueNanos() {
    return sum(waits);
  }

  /** The time in blocking checks and at validators, over all attempts. */
  public long validatorNanos() {
    return sum(work);
  }

  /** Null if no validator was called. */
  public @Nullable String lastValidator() {
    return lastValidator;
  }

  private static long sum(List<Span> spans) {
    long total = 0;
    for (int i = 0; i < spans.size(); i++) {
      total += spans.get(i).nanos();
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
