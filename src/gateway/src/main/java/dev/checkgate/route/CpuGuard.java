package dev.checkgate.route;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.guard.Precedence;
import java.util.function.ToLongFunction;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * Refuses checks while the gateway's own CPU is the limit, until the event loop has caught up. A
 * refusal costs a fraction of a check, and a backlog would make every answer late.
 *
 * <p>A loop may be behind for one whole SLA before anything is refused, which rides out a pause or
 * a burst. While refusals go on it may be behind for a sixth of that, which keeps the backlog
 * short. Checks that rank ahead of the usual are then given longer, so a flood is refused first.
 */
final class CpuGuard implements Checker {
  private static final double WEIGHT = 0.02;
  private static final Mono<Outcome> BEHIND = Mono.just(Outcome.refusal(Cause.CPU));

  private final ToLongFunction<Scheduler> behindNanos;
  private final Precedence precedence;
  private final Checker next;

  /** How far ahead the checks being judged usually rank. A flood makes up most of them. */
  private volatile double usualRank;

  private volatile long strictUntil = Long.MIN_VALUE;

  CpuGuard(ToLongFunction<Scheduler> behindNanos, Precedence precedence, Checker next) {
    this.precedence = precedence;
    this.behindNanos = behindNanos;
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    return keepsUp(call) ? next.check(call) : BEHIND;
  }

  private boolean keepsUp(Call call) {
    Deadline deadline = call.deadline();
    long now = deadline.startedAt();
    double tolerated = now < strictUntil ? strictShare(call) : 1;
    if (behindNanos.applyAsLong(deadline.scheduler())
        <= Math.round(tolerated * deadline.slaNanos())) {
      return true;
    }
    if (now >= strictUntil) {
      usualRank = precedence.ahead(call.standing());
    }
    strictUntil = now + deadline.slaNanos();
    return false;
  }

  /** A sixth of the SLA for a usual check, all of it one class ahead, and a twelfth at least. */
  private double strictShare(Call call) {
    double usual = usualRank;
    double ahead = precedence.ahead(call.standing()) - usual;
    usualRank = usual + WEIGHT * ahead;
    return Math.max(1.0 / 12, Math.min(1, Math.pow(6, ahead - 1)));
  }
}
