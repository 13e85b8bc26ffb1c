package dev.checkgate.route;

import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.blocking.BlockingStage;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.core.guard.Guard;
import dev.checkgate.group.Group;
import dev.checkgate.group.Hedge;
import dev.checkgate.group.Resend;
import dev.checkgate.group.Sender;
import dev.checkgate.group.Sending;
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
 * @param guard has the group's permits
 * @param envelopeName the instance's name in an envelope; null if answers pass through
 * @param blockingCheck null unless a plug-in is loaded
 * @param tracing changes nothing while tracing is off
 */
public record Stages(
    @Nullable Response fallback,
    ToLongFunction<Scheduler> behindNanos,
    Guard guard,
    @Nullable String envelopeName,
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
        .then((Checker next) -> new CpuGuard(behindNanos, guard.rateLimit().precedence(), next))
        // Above the guard, so that its in_flight_peak counts waiting checks too.
        .then(this::envelope)
        // The rate limit, and then a permit under the adaptive limit, with a brief wait if there is
        // none.
        .then(this::admission)
        // Under the permit, which thereby bounds blocking work as well.
        .then(this::blockingCheckThenFallback)
        // Has the balancer pick a validator, and again if a resend is safe. The stages below run
        // once for each attempt.
        .then(this::resend)
        // Makes a second attempt beside one that is overdue.
        .then(this::hedge)
        // Gives each attempt a span, and the validator its id.
        .then(tracing)
        // Calls WebClient, through the validator's breaker and within the timeout.
        .endingIn((member, call) -> Sending.of(group, member, call));
  }

  private Checker fallbackUnlessBlocking(Checker next) {
    return blockingCheck == null ? withFallback(next) : next;
  }

  private Checker envelope(Checker next) {
    return envelopeName == null ? next : new Envelope(envelopeName, next);
  }

  private Checker admission(Checker next) {
    var protects = hasValidators() ? Outcome.Source.VALIDATOR : Outcome.Source.BLOCKING_CHECK;
    return new Admission(guard, protects, next);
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
