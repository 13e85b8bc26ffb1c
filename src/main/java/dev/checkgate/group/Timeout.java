package dev.checkgate.group;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Timeline;
import java.util.function.Consumer;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Ends an attempt when its budget is spent, wherever it is between the pool and the last byte. */
public final class Timeout implements Sender {
  /** A validator's own timer for the time that it was told may fire this much before ours. */
  private static final long TIMER_SLACK_NANOS = MILLISECONDS.toNanos(3);

  private final Sender next;

  public Timeout(Sender next) {
    this.next = next;
  }

  @Override
  public Mono<Outcome> send(Member member, Attempt attempt) {
    if (attempt.budgetNanos() <= 0) {
      return Mono.just(timedOut(attempt));
    }
    // Mono.timeout would add a lock and five operators, for threads that a check never meets.
    return Mono.create(
        sink -> {
          Context context = Context.of(sink.contextView());
          Timeline timeline = Timeline.of(context, attempt.call());
          Timeline.Span span = timeline.beginAttempt(attempt);
          var exchange = Disposables.swap();
          Consumer<Outcome> end =
              outcome -> {
                span.end();
                if (outcome instanceof Outcome.Answered) {
                  timeline.noteAnswer(attempt);
                }
                sink.success(outcome);
              };
          Runnable expire =
              () -> {
                exchange.dispose();
                end.accept(timedOut(attempt));
              };
          sink.onCancel(exchange).onDispose(new Timer(attempt, expire));
          exchange.update(
              next.send(member, attempt)
                  .subscribe(
                      outcome -> end.accept(judge(outcome, attempt)), sink::error, null, context));
        });
  }

  /** A validator that keeps to its deadline, as gRPC servers do, gives up just before we would. */
  private static Outcome judge(Outcome outcome, Attempt attempt) {
    boolean saysTimedOut = outcome.health() == Health.TIMED_OUT;
    boolean brokeOff =
        outcome instanceof Outcome.Refused refusal && refusal.cause() == Cause.BROKEN_ANSWER;
    if (!saysTimedOut && !brokeOff) {
      return outcome;
    }
    if (attempt.remaining() < TIMER_SLACK_NANOS) {
      return timedOut(attempt);
    }
    // Its own word that time ran out counts against it no more than our timeout would.
    return causeOfTimeout(attempt) != Cause.NO_ANSWER && outcome instanceof Outcome.Answered answer
        ? new Outcome.Answered(answer.response(), Health.UNKNOWN, answer.source())
        : outcome;
  }

  /** An answer that has begun may be a denial, which the fallback must not replace. */
  private static Outcome timedOut(Attempt attempt) {
    Outcome.Refused refusal = causeOfTimeout(attempt).refusal();
    return attempt.verdictBegun().get() ? refusal.withoutFallback() : refusal;
  }

  /** A validator is blamed only if it had nearly all of its time. */
  private static Cause causeOfTimeout(Attempt attempt) {
    Deadline deadline = attempt.call().deadline();
    if (deadline.isFair(attempt.budgetNanos())) {
      return Cause.NO_ANSWER;
    }
    return deadline.isShort() ? Cause.SHORT_DEADLINE : Cause.LATE_START;
  }

  /** The budget starts anew when the request is written, so it looks again when it fires. */
  private static final class Timer implements Runnable, Disposable {
    private final Attempt attempt;
    private final Runnable expire;
    private Disposable scheduled;

    Timer(Attempt attempt, Runnable expire) {
      this.attempt = attempt;
      this.expire = expire;
      scheduled =
          attempt.call().deadline().loop().schedule(this, attempt.budgetNanos(), NANOSECONDS);
    }

    @Override
    public void run() {
      long left = attempt.remaining();
      // Even with none left, a timer lets the loop read an answer that came while it was busy.
      scheduled =
          attempt
              .call()
              .deadline()
              .loop()
              .schedule(left > 0 ? this : expire, Math.max(0, left), NANOSECONDS);
    }

    @Override
    public void dispose() {
      scheduled.dispose();
    }
  }
}
