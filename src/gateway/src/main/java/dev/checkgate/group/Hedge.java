package dev.checkgate.group;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Outcomes;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.Latency;
import dev.checkgate.core.guard.Permit;
import java.util.Objects;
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
  /**
   * A few calls in a hundred take longer than so many deviations over the mean. Where all take much
   * the same time, none is overdue for being a little over it.
   */
  private static final double OVERDUE_DEVIATIONS = 2.2;

  private final Group group;
  private final Hedging hedging;
  private final Sender next;

  public Hedge(Group group, Sender next) {
    this.group = group;
    this.hedging = group.hedging();
    this.next = next;
  }

  @Override
  public Mono<Outcome> send(Member member, Call call) {
    return Mono.defer(
        () -> {
          Deadline deadline = call.deadline();
          Latency usual = group.permits().latency();
          long delay = Math.max(usual.plusDeviations(OVERDUE_DEVIATIONS), usual.mean() * 9 / 8);
          // With less time left than answers take, a second call would more likely be late than
          // not.
          boolean worthIt =
              delay > 0
                  && delay < deadline.timeoutNanos()
                  && deadline.remaining() - delay > usual.mean();
          return worthIt
              ? Mono.create(sink -> new Race(sink, member, call).start(delay))
              : next.send(member, call);
        });
  }

  /** Completes empty if no second call may be made. */
  private Mono<Outcome> second(Member overdue, Call call) {
    Deadline deadline = call.deadline();
    Member member = Objects.requireNonNullElse(group.pickOtherThan(overdue, deadline), overdue);
    Permit permit =
        member.isUp() && !hedging.isShedding(deadline.now())
            ? group.permits().trySpare(deadline)
            : null;
    if (permit == null) {
      return Mono.empty();
    }
    if (!group.retryBudget().trySpendOnHedge(call.standing().priority())) {
      permit.cancel();
      return Mono.empty();
    }
    hedging.countSent();
    return Outcomes.whenEnded(next.send(member, call.with(permit)), outcome -> permit.cancel());
  }

  /** One attempt and its hedge, on the check's loop. */
  private final class Race {
    private final MonoSink<Outcome> sink;
    private final Member member;
    private final Call call;
    private final Disposable.Composite running = Disposables.composite();
    private @Nullable Outcome first;
    private @Nullable Outcome second;
    private boolean secondIsRunning;

    Race(MonoSink<Outcome> sink, Member member, Call call) {
      this.sink = sink;
      this.member = member;
      this.call = call;
    }

    void start(long delayNanos) {
      sink.onCancel(running);
      running.add(call.deadline().scheduler().schedule(this::hedge, delayNanos, NANOSECONDS));
      run(next.send(member, call).doOnNext(outcome -> first = outcome));
    }

    private void hedge() {
      secondIsRunning = true;
      run(
          second(member, call)
              .doOnSuccess(
                  outcome -> {
                    second = outcome;
                    secondIsRunning = false;
                  }));
    }

    private void run(Mono<Outcome> attempt) {
      running.add(
          attempt.subscribe(null, this::fail, this::decide, Context.of(sink.contextView())));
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
