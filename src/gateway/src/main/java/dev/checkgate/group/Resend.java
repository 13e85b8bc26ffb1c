package dev.checkgate.group;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Makes the attempts of a check: the first, and another whenever that is safe and may help. */
public final class Resend implements Checker {
  private static final int MAX_ATTEMPTS = 4;

  /** The causes that prove that no validator processed the check. */
  private static final Set<Cause> UNSENT =
      EnumSet.of(
          Cause.BREAKER_OPEN, Cause.NO_CONNECTION, Cause.CONNECTION_CLOSED, Cause.STREAM_REFUSED);

  /** The causes after which it may have been processed, and another attempt may do better. */
  private static final Set<Cause> UNANSWERED = EnumSet.of(Cause.NO_ANSWER, Cause.BROKEN_ANSWER);

  private final Group group;
  private final RetryBudget budget;
  private final boolean idempotent;

  private final Sender sender;

  /**
   * @param idempotent whether a check that may have arrived can be sent again
   */
  public Resend(Group group, boolean idempotent, Sender next) {
    this.group = group;
    this.budget = group.retryBudget();
    this.idempotent = idempotent;

    this.sender = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    Member first = group.pick(call.deadline());
    if (first == null) {
      return Mono.just(group.unavailable(call.deadline().now()));
    }
    budget.earn();
    return attempt(call, first, 1);
  }

  private Mono<Outcome> attempt(Call call, Member member, int number) {
    return sender
        .send(member, call)
        .flatMap(
            outcome -> {
              Member next =
                  outcome instanceof Outcome.Refused refusal && number < mostAttempts(refusal)
                      ? resendTo(refusal.cause(), member, call.deadline())
                      : null;
              if (next == null) {
                return Mono.just(outcome);
              }
              group.countResend();
              return attempt(call, next, number + 1)
                  .map(
                      later ->
                          isLateStart(later)
                              ? Outcome.ofBoth(outcome, later)
                              : Outcome.ofBoth(later, outcome));
            });
  }

  /** That a resend had little time is no news beside the reason for it. */
  private static boolean isLateStart(Outcome outcome) {
    return outcome instanceof Outcome.Refused refusal && refusal.cause() == Cause.LATE_START;
  }

  /** A check that may have ended its connection must not go on to end several more. */
  private static int mostAttempts(Outcome.Refused refusal) {
    return refusal.fallback() == Cause.FallbackRule.NEVER ? 2 : MAX_ATTEMPTS;
  }

  /** Returns null if the check is not to be sent again. */
  private @Nullable Member resendTo(Cause cause, Member last, Deadline deadline) {
    boolean repeat = idempotent && UNANSWERED.contains(cause);
    long left = deadline.budgetAt(deadline.now());
    if (!(repeat || UNSENT.contains(cause)) || left <= 0) {
      return null;
    }
    Member next = group.pickOtherThan(last, deadline);
    // A validator that has just refused a connection would refuse the next one too.
    if (next == null && last.isUp() && cause != Cause.NO_CONNECTION) {
      next = last;
    }
    boolean worthIt = next != null && !(repeat && left < next.latencyNanos());
    return worthIt && budget.trySpend(repeat) ? next : null;
  }
}
