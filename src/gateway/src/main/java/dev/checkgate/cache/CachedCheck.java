package dev.checkgate.cache;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.CacheUse;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.Context;

/**
 * One check on a route with a cache, on the check's loop. It takes a kept answer, or waits for an
 * identical check's call, or makes a call that others may wait for.
 *
 * <p>A call is shared only once it has its permit. Until then each check asks for one in its own
 * name, so none waits behind a check of lower rank, and none is given another's refusal.
 */
final class CachedCheck {
  /** What those who waited hear of an answer that they may not have. It may have been a denial. */
  private static final Outcome.Refused NOT_SHARED =
      Outcome.refusal(Cause.LATE_START).withoutFallback();

  /** Ends a permit that was not needed after all, and teaches the limit nothing. */
  private static final Outcome UNUSED = Outcome.refusal(Cause.LIMIT);

  private final AnswerCache cache;
  private final UnaryOperator<Checker> admission;
  private final Checker next;
  private final Call call;
  private final Deadline deadline;
  private final CacheKey key;
  private final MonoSink<Outcome> caller;

  /** What ends if its caller leaves: the timer and the waits, but never a call. */
  private final Disposable.Composite waits = Disposables.composite();

  private boolean timed;
  private boolean alone;

  /** The call that it waits for, which may be its own. */
  private @Nullable SharedCall awaited;

  /** Why the calls that it waited for gave it nothing. A later refusal is at least as strict. */
  private Outcome.@Nullable Refused earlier;

  CachedCheck(
      AnswerCache cache,
      UnaryOperator<Checker> admission,
      Checker next,
      Call call,
      MonoSink<Outcome> caller) {
    this.cache = cache;
    this.admission = admission;
    this.next = next;
    this.call = call;
    this.deadline = call.deadline();
    this.key = CacheKey.of(call);
    this.caller = caller;
  }

  void start() {
    call.timeline().noteCacheUse(CacheUse.MISS, -1);
    caller.onCancel(waits);
    seek();
  }

  private void seek() {
    if (waits.isDisposed() || reuse()) {
      return;
    }
    if (deadline.remaining() > 0) {
      new OwnCall().ask();
    } else {
      expire(0);
    }
  }

  /**
   * Takes a kept answer, or begins to wait for a call under way. Returns false if there is neither.
   */
  private boolean reuse() {
    long now = deadline.now();
    Entry entry = cache.find(key);
    Outcome.Answered kept = entry == null ? null : entry.fresh(now);
    if (entry != null && kept != null) {
      take(kept, CacheUse.HIT, entry.age(now));
      return true;
    }
    alone |= entry == null ? cache.seldomShares() : !entry.shared();
    SharedCall underWay = alone ? null : cache.calls.get(key);
    if (underWay != null) {
      awaited = underWay;
      keepTime();
      call.timeline().beginWork();
      waits.add(underWay.outcome.asMono().publishOn(deadline.scheduler()).subscribe(this::hear));
    }
    return underWay != null;
  }

  private void hear(Outcome outcome) {
    call.timeline().endWork();
    if (outcome instanceof Outcome.Answered answer) {
      take(answer, CacheUse.SHARED, -1);
    } else if (outcome instanceof Outcome.Refused refusal) {
      alone |= refusal.equals(NOT_SHARED);
      // A call that failed early in this check's time may have begun long before it came.
      boolean again = alone || (earlier == null && deadline.remaining() > deadline.elapsed());
      earlier = (Outcome.Refused) strictest(refusal);
      if (again) {
        seek();
      } else {
        finish(earlier);
      }
    }
  }

  private void take(Outcome.Answered answer, CacheUse use, long ageNanos) {
    if (call.memory().tryCharge(answer.response().body().length)) {
      call.timeline().noteCacheUse(use, ageNanos);
      finish(answer);
    } else {
      finish(Outcome.refusal(Cause.MEMORY));
    }
  }

  /** For a wait that may outlast this check's deadline. */
  private void keepTime() {
    if (!timed) {
      timed = true;
      long budget = deadline.budgetAt(deadline.now());
      waits.add(
          deadline
              .scheduler()
              .schedule(() -> expire(budget), Math.max(0, deadline.remaining()), NANOSECONDS));
    }
  }

  private void expire(long budgetNanos) {
    Outcome.Refused refusal =
        earlier != null ? earlier : Outcome.refusal(deadline.blame(budgetNanos));
    finish(awaited != null && awaited.verdictBegun ? refusal.withoutFallback() : refusal);
  }

  private Outcome strictest(Outcome outcome) {
    return earlier == null ? outcome : Outcome.ofBoth(outcome, earlier);
  }

  private void finish(Outcome outcome) {
    if (!waits.isDisposed()) {
      waits.dispose();
      caller.success(outcome);
    }
  }

  /** The wait for a permit, and then a call that belongs to no one caller. */
  private final class OwnCall {
    private final SharedCall offered = new SharedCall();
    private boolean admitted;
    private boolean begun;
    private long calledAt;

    void ask() {
      boolean whole =
          !deadline.shortenedByCaller()
              && deadline.blame(deadline.budgetAt(deadline.now())) == Cause.NO_ANSWER;
      if (!whole) {
        keepTime();
      }
      Disposable asking =
          admission
              .apply(this::begin)
              .check(whole ? call : call.with(deadline.restarted()))
              .subscribe(this::ended, this::failed, null, Context.of(caller.contextView()));
      waits.add(
          () -> {
            if (!admitted) {
              asking.dispose();
            }
          });
    }

    private Mono<Outcome> begin(Call permitted) {
      // While it waited, an identical check may have been admitted, or even answered.
      admitted = true;
      while (!reuse()) {
        if (alone || cache.calls.putIfAbsent(key, offered) == null) {

          begun = true;
          calledAt = deadline.now();
          call.memory().keepOpen();
          awaited = offered;
          return next.check(permitted.onVerdict(() -> offered.verdictBegun = true));
        }
      }
      return Mono.just(UNUSED);
    }

    private void ended(Outcome outcome) {
      if (begun) {
        boolean withheld =
            outcome instanceof Outcome.Answered answer && !cache.learn(key, answer, calledAt);
        if (outcome instanceof Outcome.Refused && offered.verdictBegun) {
          cache.forget(key);
        }
        publish(withheld ? NOT_SHARED : outcome);
        finish(strictest(outcome));
      } else if (!admitted && !reuse()) {
        finish(strictest(outcome));
      }
    }

    private void failed(Throwable bug) {
      if (begun) {
        publish(Outcome.refusal(Cause.BUG));
      }
      waits.dispose();
      caller.error(bug);
    }

    private void publish(Outcome outcome) {
      begun = false;
      cache.calls.remove(key, offered);
      offered.outcome.tryEmitValue(outcome);
      call.memory().letClose();
    }
  }
}
