package dev.checkgate.route;

import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.guard.Guard;
import dev.checkgate.core.guard.RateLimit;
import dev.checkgate.group.Group;
import dev.checkgate.group.Hedge;
import dev.checkgate.group.Resend;
import dev.checkgate.group.Sender;
import dev.checkgate.group.Sending;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A group of validators, and how checks are sent to it.
 *
 * @param maxWait the longest that a check waits for one of the group's permits
 * @param tracing changes nothing while tracing is off
 */
public record Upstream(
    Group group,
    Duration maxWait,
    ForwardedHeaders forwarded,
    Repeats repeats,
    UnaryOperator<Sender> tracing) {

  /** What may be done with a check that a validator may already have. */
  public enum Repeats {
    NEVER,
    RESEND,
    RESEND_AND_HEDGE
  }

  Guard guard(@Nullable RateLimit rateLimit) {
    return new Guard(rateLimit, group.permits(), maxWait);
  }

  /** Runs a stage under a permit, for a check that has passed the rate limit. */
  Checker admitting(Checker next) {
    return new Admission(guard(null), Outcome.Source.VALIDATOR, next);
  }

  /** The stages of a check that has its permit. */
  Checker attempts() {
    return Chain.start()
        // Has the balancer pick a validator, and again if a resend is safe. The stages below run
        // once for each attempt.
        .then((Sender next) -> new Resend(group, repeats != Repeats.NEVER, next))
        // Makes a second attempt beside one that is overdue.
        .then((Sender next) -> hedges() ? new Hedge(group, next) : next)
        // Gives each attempt a span, and the validator its id.
        .then(tracing)
        // Calls WebClient, through the validator's breaker and within the timeout.
        .endingIn((member, call) -> Sending.of(group, member, call));
  }

  /** Stops hedging while the stages below shed anything. */
  Checker watchShedding(Checker next) {
    return hedges() ? group.hedging().watching(next) : next;
  }

  private boolean hedges() {
    return repeats == Repeats.RESEND_AND_HEDGE;
  }
}
