package dev.checkgate.group;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Call;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.Context;

/**
 * Sends a second call beside one that is overdue. The first healthy answer wins, and the other call
 * is cancelled. Only for validators that are idempotent.
 */
public final class Hedge implements Sender {
  private final Group group;
  private final Hedging hedging;
  private final Sender next;

  public Hedge(Group group, Sender next) {
    this.group = group;
    this.hedging = group.hedging();
    this.next = next;
  }

  @Override
  public Mono<Outcome> send(Member member, Attempt attempt) {
    return Mono.defer(
        () -> {
          long delay = hedging.delayNanos(attempt);
          return delay == Hedging.NEVER
              ? timed(member, attempt)
              : Mono.create(sink -> new Race(sink, member, attempt).start(delay));
        });
  }

  private Mono<Outcome> timed(Member member, Attempt attempt) {
    return next.send(member, attempt)
        .doOnNext(
            outcome -> {
              if (outcome.health() == Health.HEALTHY) {
                hedging.addAnswer(attempt.now() - attempt.startedAt());
              }
            });
  }

  /** Completes empty if no second call may be made. */
  private Mono<Outcome> second(Member overdue, Call call) {
    if (hedging.isShedding(call.deadline().now())) {
      return Mono.empty();
    }
    Member other = group.balancer().pickOtherThan(overdue, call.deadline());
    Member member = other != null ? other : overdue;
    return group
        .queue()
        .withSparePermit(
            Mono.defer(
                () -> {
                  if (!member.isUp()
                      || !group.retryBudget().trySpendOnHedge(call.standing().priority())) {
                    return Mono.empty();
                  }
                  hedging.countSent();
                  return timed(
                      member, Attempt.start(call.with(call.deadline().beside()), member.name()));
                }));
  }

  /** One attempt and its hedge, on the check's loop. */
  private final class Race {
    private final MonoSink<Outcome> sink;
    private final Member member;
    private final Attempt attempt;
    private final Disposable.Composite running = Disposables.composite();
    private @Nullable Outcome first;
    private @Nullable Outcome second;
    private boolean secondIsRunning;

    Race(MonoSink<Outcome> sink, Member member, Attempt attempt) {
      this.sink = sink;
      this.member = member;
      this.attempt = attempt;
    }

    void start(long delayNanos) {
      sink.onCancel(running);
      running.add(attempt.call().deadline().loop().schedule(this::hedge, delayNanos, NANOSECONDS));
      run(timed(member, attempt).doOnNext(outcome -> first = outcome));
    }

    private void hedge() {
      secondIsRunning = true;
      run(
          second(member, attempt.call())
              .doOnSuccess(
                  outcome -> {
                    second = outcome;
                    secondIsRunning = false;
                  }));
    }

    private void run(Mono<Outcome> call) {
      running.add(call.subscribe(null, this::fail, this::decide, Context.of(sink.contextView())));
    }

    private void decide() {
      if (second != null && second.health() == Health.HEALTHY) {
        hedging.countWon();
        end(second);
      } else if (first != null && (first.health() == Health.HEALTHY || !secondIsRunning)) {
        end(second == null ? first : Outcome.ofBoth(first, second));
      }
    }

    /** The loser goes first, so that its permit is back before the check's own. */
    private void end(Outcome outcome) {
      running.dispose();
      sink.success(outcome);
    }

    private void fail(Throwable bug) {
      running.dispose();
      sink.error(bug);
    }
  }
}
