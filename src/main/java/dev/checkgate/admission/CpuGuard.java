package dev.checkgate.admission;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToLongFunction;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * Refuses checks while the gateway's own CPU is the limit, until the event loop has caught up. A
 * refusal costs a fraction of a check, and a backlog would make every answer late.
 *
 * <p>A loop may be behind for one whole SLA before anything is refused, which rides out a pause or
 * a burst. While refusals go on it may be behind for a sixth of that, which keeps the backlog
 * short.
 */
public final class CpuGuard implements Checker {
  private static final Mono<Outcome> BEHIND =
      Mono.just(new Outcome.Refused(Reason.OVERLOADED, "The gateway is short of CPU."));

  private final ToLongFunction<Scheduler> behindNanos;
  private final Checker next;
  private final LongAdder refusals = new LongAdder();
  private volatile long strictUntil = Long.MIN_VALUE;

  public CpuGuard(ToLongFunction<Scheduler> behindNanos, Checker next) {
    this.behindNanos = behindNanos;
    this.next = next;
  }

  public long refusals() {
    return refusals.sum();
  }

  @Override
  public Mono<Outcome> check(Call call) {
    Deadline deadline = call.deadline();
    long now = deadline.startedAt();
    long patience = now < strictUntil ? deadline.slaNanos() / 6 : deadline.slaNanos();
    if (behindNanos.applyAsLong(deadline.loop()) <= patience) {
      return next.check(call);
    }
    strictUntil = now + deadline.slaNanos();
    refusals.increment();
    return BEHIND;
  }
}
