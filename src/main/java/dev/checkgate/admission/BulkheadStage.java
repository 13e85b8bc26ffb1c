package dev.checkgate.admission;

import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Outcomes;
import dev.checkgate.limit.Ticket;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Takes a check through Resilience4j's bulkhead operator. If that refuses, the check waits briefly
 * and tries again. It also waits its turn while checks of other callers or priorities do. What
 * happens to the checks inside teaches the limit.
 */
public final class BulkheadStage implements Checker {
  private final Permits permits;
  private final WaitQueue queue;
  private final long maxWaitNanos;
  private final Outcome.Source protects;
  private final Checker next;

  /** Until this time permits count as scarce, because a check has just found none. */
  private volatile long scarceUntil = Long.MIN_VALUE;

  /**
   * @param protects whose answers the limit learns from
   */
  public BulkheadStage(
      Permits permits, WaitQueue queue, Duration maxWait, Outcome.Source protects, Checker next) {
    this.permits = permits;
    this.queue = queue;
    this.maxWaitNanos = maxWait.toNanos();
    this.protects = protects;
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    return Mono.defer(
        () -> {
          long now = call.deadline().now();
          if (now < scarceUntil && isHopeless(call.deadline())) {
            return Mono.just(Cause.SHORT_DEADLINE.refusal());
          }
          return queue.hasOthersThan(call.standing())
              ? waitForPermit(call, now + maxWaitNanos, false)
              : tryBulkhead(call, now + maxWaitNanos, false);
        });
  }

  private Mono<Outcome> tryBulkhead(Call call, long waitUntil, boolean woken) {
    if (!woken) {
      permits.withholdSurplus();
    }
    return queue
        .withPermit(Mono.defer(() -> withPermit(call)))
        .onErrorResume(BulkheadFullException.class, full -> waitForPermit(call, waitUntil, woken));
  }

  private Mono<Outcome> withPermit(Call call) {
    Ticket ticket = permits.begin(call.deadline(), call.deadline().connecting());
    UnaryOperator<Health> settle = queue.charge(call);
    queue.wakeNext(); // More than one permit may have come free.
    return Outcomes.whenEnded(
        Mono.defer(() -> next.check(call)),
        outcome -> permits.end(ticket, settle.apply(healthOf(outcome)), call.deadline().now()));
  }

  private Mono<Outcome> waitForPermit(Call call, long waitUntil, boolean woken) {
    Deadline deadline = call.deadline();
    if (isHopeless(deadline)) {
      return Mono.just(Cause.SHORT_DEADLINE.refusal());
    }
    long now = deadline.now();
    scarceUntil = now + deadline.slaNanos();
    permits.reached(now);
    // That lifts a limit which has long been unused.
    if (permits.hasFree() && (woken || !queue.hasOthersThan(call.standing()))) {
      return tryBulkhead(call, waitUntil, woken);
    }
    long nanos = Math.min(waitUntil - now, spareNanos(deadline));
    return nanos <= 0
        ? refuse()
        : queue
            .await(call, nanos, maxWaitNanos, woken)
            .flatMap(free -> free ? tryBulkhead(call, waitUntil, true) : refuse());
  }

  /** Such a check would give up its permit early, and leave the validator its work all the same. */
  private boolean isHopeless(Deadline deadline) {
    return deadline.shortenedByCaller() && spareNanos(deadline) <= 0;
  }

  private long spareNanos(Deadline deadline) {
    return deadline.remaining() - permits.neededNanos();
  }

  /** The limit weighs a call that was cut short by how long it had run. */
  private Health healthOf(@Nullable Outcome outcome) {
    if (outcome == null
        || (outcome instanceof Outcome.Refused refusal
            && refusal.cause() == Cause.SHORT_DEADLINE)) {
      return Health.TIMED_OUT;
    }
    // A blocking check's own answer says nothing about a validator.
    boolean other = outcome instanceof Outcome.Answered answer && answer.source() != protects;
    return other ? Health.UNKNOWN : outcome.health();
  }

  private Mono<Outcome> refuse() {
    Cause lowered = protects == Outcome.Source.VALIDATOR ? Cause.LIMIT : Cause.BLOCKING_FULL;
    return Mono.just((permits.limit() < permits.ceiling() ? lowered : Cause.CEILING).refusal());
  }
}
