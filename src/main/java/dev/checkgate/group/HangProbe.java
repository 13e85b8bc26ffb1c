package dev.checkgate.group;

import dev.checkgate.admission.Permits;
import dev.checkgate.check.Attempt;
import dev.checkgate.check.Call;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Outcomes;
import dev.checkgate.check.Timeline;
import dev.checkgate.limit.Ticket;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * A call that is cut short, because its caller left or little time was left for it, says nothing
 * about the validator. If all calls are, a hang would go unseen. So after a run of them, a few
 * calls get the whole timeout and run on without their callers. So does a breaker's trial. The
 * breaker and the limit thus learn only from what the validator really did, and no caller can fake
 * a hang.
 */
public final class HangProbe implements Sender {
  private final Permits permits;
  private final Sender next;

  public HangProbe(Permits permits, Sender next) {
    this.permits = permits;
    this.next = next;
  }

  @Override
  public Mono<Outcome> send(Member member, Attempt attempt) {
    return Mono.defer(
        () -> {
          long timeout = attempt.call().deadline().timeoutNanos();
          boolean inDoubt =
              !member.isUp() || member.hangs.suspectsHang(attempt.startedAt(), timeout);
          // A check with no time left is never sent, because its caller is told that it was not.
          return inDoubt && attempt.budgetNanos() > 0 && member.hangs.tryBeginProbe()
              ? probe(member, attempt)
              : Outcomes.whenEnded(
                  next.send(member, attempt), outcome -> note(member, attempt, outcome));
        });
  }

  private static void note(Member member, Attempt attempt, @Nullable Outcome outcome) {
    if (outcome instanceof Outcome.Answered) {
      member.hangs.answered();
    } else if (outcome == null
        || (outcome.validatorHealth() == Health.UNKNOWN && attempt.remaining() <= 0)) {
      member.hangs.cutShort(attempt.startedAt(), attempt.connecting().nanos());
    }
  }

  private Mono<Outcome> probe(Member member, Attempt attempt) {
    Call call = attempt.call();
    long likelySentAt = attempt.startedAt() + member.hangs.connectingNanos();
    if (call.deadline().isFair(call.deadline().budgetAt(likelySentAt))) {
      return runOn(member, attempt);
    }
    // The caller still gets its refusal when its own time is up.
    Attempt full = attempt.with(call.with(call.deadline().anew()));
    Sender untimed =
        (to, shorter) -> runOn(to, full).contextWrite(context -> context.delete(Timeline.class));
    return new Timeout(untimed).send(member, attempt);
  }

  /** Sends the attempt, and does not pass on a cancel. */
  private Mono<Outcome> runOn(Member member, Attempt attempt) {
    return Mono.create(
        sink -> {
          // This ticket counts only if the caller leaves, which ends the bulkhead's.
          Ticket ticket = permits.begin(attempt.call().deadline(), attempt.connecting());
          Disposable awaited = Disposables.single();
          sink.onCancel(awaited);
          Consumer<@Nullable Outcome> end =
              outcome -> {
                note(member, attempt, outcome);
                permits.end(
                    ticket,
                    outcome != null && awaited.isDisposed() ? outcome.health() : Health.UNKNOWN,
                    attempt.now());
              };
          Runnable release = attempt.call().memory().keepOpen();
          Outcomes.whenEnded(next.send(member, attempt), end)
              .doFinally(
                  signal -> {
                    release.run();
                    member.hangs.endProbe();
                  })
              .subscribe(sink::success, sink::error, null, Context.of(sink.contextView()));
        });
  }
}
