package dev.checkgate.route;

import dev.checkgate.admission.BulkheadStage;
import dev.checkgate.admission.CpuGuard;
import dev.checkgate.admission.Precedence;
import dev.checkgate.admission.RateLimit;
import dev.checkgate.admission.TokenBucket;
import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.blocking.BlockingStage;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.group.BreakerStage;
import dev.checkgate.group.Group;
import dev.checkgate.group.HangProbe;
import dev.checkgate.group.Hedge;
import dev.checkgate.group.Resend;
import dev.checkgate.group.Sender;
import dev.checkgate.group.StatsStage;
import dev.checkgate.group.Timeout;
import java.time.Duration;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Scheduler;

/**
 * Everything that happens to a check between its upload and its reply. {@link #assemble} is the
 * place to start reading. {@code ServerExchange} calls the first stage, and the last one calls
 * {@code WebClientTransport}.
 *
 * @param fallback null unless the operator gave one
 * @param behindNanos how far an event loop is behind with its work
 * @param envelopeName the instance's name in an envelope; null if answers pass through
 * @param blockingCheck null unless a plug-in is loaded
 * @param tracing changes nothing while tracing is off
 */
public record Stages(
    @Nullable Response fallback,
    ToLongFunction<Scheduler> behindNanos,
    TokenBucket rateLimiter,
    Precedence precedence,
    @Nullable String envelopeName,
    Duration maxWait,
    @Nullable BlockingRunner blockingCheck,
    Repeats repeats,
    UnaryOperator<Sender> tracing,
    Group group) {

  /** What may be done with a check that a validator may already have. */
  public enum Repeats {
    NEVER,
    RESEND,
    RESEND_AND_HEDGE
  }

  /** The stages, in the order that a check meets them. */
  public Checker assemble() {
    return Chain.start()
        // Stands in for refusals by the stages below, unless that would skip a blocking check.
        .then(this::fallbackUnlessBlocking)
        // Stops hedging while the stages below shed anything.
        .then(this::watchShedding)
        // The cheapest refusal comes first, and uses up no quota.
        .then((Checker next) -> new CpuGuard(behindNanos, precedence, next))
        // A check over the quota must not take a place in the wait queue.
        .then((Checker next) -> new RateLimit(rateLimiter, precedence, next))
        // Above the bulkhead, so that its in_flight_peak counts waiting checks too.
        .then(this::envelope)
        // Takes a permit under the adaptive limit, and waits briefly if there is none.
        .then(this::bulkhead)
        // Inside the bulkhead, which thereby bounds blocking work as well.
        .then(this::blockingCheckThenFallback)
        // Has the balancer pick a validator, and again if a resend is safe. The stages below run
        // once for each attempt.
        .then(this::resend)
        // Makes a second attempt beside one that is overdue.
        .then(this::hedge)
        // Gives each attempt a span, and the validator its id.
        .then(tracing)
        .then(StatsStage::new)
        // Keeps callers who give up early from hiding a hang.
        .then((Sender next) -> new HangProbe(group.permits(), next))
        .then((Sender next) -> new BreakerStage(group, next))
        // Inside the breaker, which would otherwise see only a cancel.
        .then(Timeout::new)
        // WebClient.
        .endingIn((member, attempt) -> member.transport().send(attempt));
  }

  private Checker fallbackUnlessBlocking(Checker next) {
    return blockingCheck == null ? withFallback(next) : next;
  }

  private Checker envelope(Checker next) {
    return envelopeName == null ? next : new Envelope(envelopeName, next);
  }

  private Checker bulkhead(Checker next) {
    var protects = hasValidators() ? Outcome.Source.VALIDATOR : Outcome.Source.BLOCKING_CHECK;
    return new BulkheadStage(group.permits(), group.queue(), maxWait, protects, next);
  }

  private Checker blockingCheckThenFallback(Checker next) {
    return blockingCheck == null ? next : new BlockingStage(blockingCheck, withFallback(next));
  }

  private Checker watchShedding(Checker next) {
    return repeats == Repeats.RESEND_AND_HEDGE ? group.hedging().watching(next) : next;
  }

  private Sender hedge(Sender next) {
    return repeats == Repeats.RESEND_AND_HEDGE ? new Hedge(group, next) : next;
  }

  private Checker resend(Sender next) {
    return hasValidators()
        ? new Resend(group, repeats != Repeats.NEVER, next)
        : BlockingStage.NO_VALIDATOR;
  }

  private Checker withFallback(Checker next) {
    return fallback == null ? next : new Fallback(fallback, next);
  }

  private boolean hasValidators() {
    return !group.members().isEmpty();
  }
}
