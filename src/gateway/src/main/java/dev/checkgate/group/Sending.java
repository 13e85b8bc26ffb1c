package dev.checkgate.group;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.guard.Breaker.Alternative;
import dev.checkgate.core.guard.Breaker.Pass;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.Context;

/**
 * One attempt, from its validator's breaker to its end, on the check's loop. It keeps the timeout,
 * decides once who is to blame for one, and tells the validator's breaker and figures how it ended.
 * A probe runs on after its caller has had its outcome or has left.
 */
public final class Sending extends BaseSubscriber<Outcome> {
  /** A validator's own timer for the time that it was told may fire this much before ours. */
  private static final long TIMER_SLACK_NANOS = MILLISECONDS.toNanos(3);

  private static final Disposable NO_TIMER = Disposables.disposed();

  private final Group group;
  private final Member member;
  private final Pass pass;
  private final Attempt attempt;
  private final Deadline deadline;
  private final Context context;
  private final int among;

  /** Null once nobody waits for the outcome. */
  private @Nullable MonoSink<Outcome> caller;

  private Disposable timer = NO_TIMER;
  private boolean ranOutOfTime;

  public static Mono<Outcome> of(Group group, Member member, Call call) {
    return Mono.create(
        caller -> {
          Deadline deadline = call.deadline();
          long now = deadline.now();
          if (deadline.budgetAt(now) <= 0) {
            caller.success(Outcome.refusal(deadline.blame(0)));
            return;
          }
          // A resend or a hedge may come for a member that has since been paused.
          Pass pass =
              group.pauseLeft(member, now) > 0
                  ? Pass.REFUSED
                  : member.breaker.tryPass(deadline, now);
          if (pass == Pass.REFUSED) {
            caller.success(Outcome.refusal(Cause.BREAKER_OPEN));
            return;
          }
          var attempt = new Attempt(call, now, pass != Pass.ORDINARY, member.latencyNanos());
          new Sending(group, member, pass, attempt, caller).start(caller);
        });
  }

  private Sending(
      Group group, Member member, Pass pass, Attempt attempt, MonoSink<Outcome> caller) {
    this.group = group;
    this.member = member;
    this.pass = pass;
    this.attempt = attempt;
    this.deadline = attempt.call().deadline();
    this.caller = caller;
    this.context = Context.of(caller.contextView());
    this.among = member.begin();
  }

  private void start(MonoSink<Outcome> sink) {
    Call call = attempt.call();
    call.timeline().beginWork();
    call.timeline().noteValidator(member.name());
    if (attempt.isProbe()) {
      call.memory().keepOpen();
    }
    timer = deadline.scheduler().schedule(this::due, callersBudget(), NANOSECONDS);
    sink.onCancel(this::callerLeft);
    if (!isDisposed()) {
      Mono.defer(() -> member.transport().send(attempt)).subscribe(this);
    }
  }

  @Override
  public Context currentContext() {
    return context;
  }

  /** The budget starts anew when the request is written, so it looks again. */
  private void due() {
    long budget = caller != null ? callersBudget() : attempt.budgetNanos();
    long left = attempt.sentAt() + budget - deadline.now();
    // Even with none left, a timer lets the loop read an answer that came while it was busy.
    timer =
        deadline
            .scheduler()
            .schedule(left > 0 ? this::due : this::expire, Math.max(0, left), NANOSECONDS);
  }

  private void expire() {
    if (caller != null && attempt.sentAt() + callersBudget() > deadline.now()) {
      due(); // It was written in that last poll.
    } else if (attempt.remaining() > 0) { // A probe has more time than its caller.
      tell(timedOut(callersBudget()));
      due();
    } else {
      dispose();
      ranOutOfTime = true;
      end(timedOut(attempt.budgetNanos()));
    }
  }

  private void callerLeft() {
    tell(null);
    if (!attempt.isProbe() && !isDisposed()) {
      dispose();
      end(null);
    }
  }

  @Override
  protected void hookOnNext(Outcome outcome) {
    dispose();
    if (outcome instanceof Outcome.Answered answer) {
      group.noteAnswer(member, answer.response(), attempt.call().protocol(), deadline.now());
    }
    end(judged(outcome));
  }

  @Override
  protected void hookOnError(Throwable bug) {
    MonoSink<Outcome> waiting = caller;
    end(null);
    if (waiting != null) {
      waiting.error(bug);
    }
  }

  /** A validator that keeps to its deadline, as gRPC servers do, gives up just before we would. */
  private Outcome judged(Outcome outcome) {
    boolean brokeOff =
        outcome instanceof Outcome.Refused refusal && refusal.cause() == Cause.BROKEN_ANSWER;
    if (!brokeOff && outcome.health() != Health.TIMED_OUT) {
      return outcome;
    }
    Outcome.Refused ours = timedOut(attempt.budgetNanos());
    ranOutOfTime = !brokeOff || attempt.remaining() < TIMER_SLACK_NANOS;
    if (attempt.remaining() < TIMER_SLACK_NANOS) {
      return brokeOff ? ours.withoutFallback() : ours;
    }
    // Its own word that time ran out counts against it no more than our timeout would.
    return outcome instanceof Outcome.Answered answer
        ? new Outcome.Answered(answer.response(), ours.validatorHealth(), answer.source())
        : outcome;
  }

  /** An answer that has begun may be a denial, which the fallback must not replace. */
  private Outcome.Refused timedOut(long budgetNanos) {
    Outcome.Refused refusal = Outcome.refusal(deadline.blame(budgetNanos));
    return attempt.hasVerdictBegun() ? refusal.withoutFallback() : refusal;
  }

  private long callersBudget() {
    return deadline.budgetAt(attempt.sentAt());
  }

  /** Runs once. Without an outcome, the attempt was cancelled or failed. */
  private void end(@Nullable Outcome outcome) {
    timer.dispose();
    long now = deadline.now();
    Health health = outcome == null ? Health.UNKNOWN : outcome.validatorHealth();
    boolean answered = outcome instanceof Outcome.Answered;
    member.end(health, now - attempt.sentAt(), among, pass == Pass.TRIAL);
    if (outcome == null || (ranOutOfTime && health == Health.UNKNOWN)) {
      member.breaker.cutShort(pass, attempt.sentAt(), now);
    } else {
      Alternative alternative =
          health == Health.HEALTHY ? Alternative.NONE : group.alternativeTo(member);
      member.breaker.end(pass, health, answered, alternative, now);
    }
    tell(outcome);
    if (attempt.isProbe()) {
      attempt.call().memory().letClose();
    }
  }

  private void tell(@Nullable Outcome outcome) {
    MonoSink<Outcome> waiting = caller;
    if (waiting == null) {
      return;
    }
    caller = null;
    attempt.call().timeline().endWork();
    if (outcome instanceof Outcome.Answered) {
      attempt.call().timeline().noteValidator(member.name());
    }
    if (outcome != null) {
      waiting.success(outcome);
    }
  }
}
