package dev.checkgate.check;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.RefusedException;

/** How a check ended. */
public sealed interface Outcome {

  /** Who answered a check. */
  enum Source {
    VALIDATOR,
    BLOCKING_CHECK
  }

  Health health();

  /** What the caller gets. */
  Response responseFor(Call call);

  /** The health, as far as a validator is responsible for it. */
  default Health validatorHealth() {
    return health();
  }

  static Refused refusal(Cause cause) {
    return new Refused(cause, cause.detail());
  }

  static Refused refusal(RefusedException refused) {
    return new Refused(refused.why(), String.valueOf(refused.getMessage()));
  }

  /**
   * What to report of two attempts that did not succeed. An answer says most, and then the refusal
   * with the stricter rule, so that a second attempt cannot open the way to the fallback.
   */
  static Outcome ofBoth(Outcome preferred, Outcome other) {
    return preferred instanceof Refused first
            && !(other instanceof Refused second
                && first.fallback().compareTo(second.fallback()) <= 0)
        ? other
        : preferred;
  }

  /** A validator's or a blocking check's own answer, whatever its status. */
  record Answered(Response response, Health health, Source source) implements Outcome {
    @Override
    public Response responseFor(Call call) {
      return response;
    }
  }

  /**
   * The gateway's own answer, given because there is no other.
   *
   * @param detail a sentence for the caller; it names no address and repeats nothing they sent
   * @param fallback the cause's rule, or a stricter one
   * @param retrySeconds when a retry may succeed, if the reason invites one
   */
  record Refused(Cause cause, String detail, Cause.FallbackRule fallback, long retrySeconds)
      implements Outcome {
    public Refused(Cause cause, String detail) {
      this(cause, detail, cause.fallback(), 1);
    }

    public Refused withoutFallback() {
      return new Refused(cause, detail, Cause.FallbackRule.NEVER, retrySeconds);
    }

    public Refused retryIn(long seconds) {
      return new Refused(cause, detail, fallback, seconds);
    }

    /** Whether the fallback or a stale answer may be given in its place. */
    public boolean allowsStandIn(Call call) {
      Deadline deadline = call.deadline();
      return switch (fallback) {
        case NEVER -> false;
        case WITH_FULL_SLA ->
            !deadline.shortenedByCaller()
                && !call.standing().loweredByCaller()
                && deadline.elapsed() <= deadline.slaNanos();
        case ALWAYS -> true;
      };
    }

    @Override
    public Response responseFor(Call call) {
      return call.protocol().render(this, call);
    }

    @Override
    public Health health() {
      return cause.health();
    }

    @Override
    public Health validatorHealth() {
      return cause.party() == Cause.Party.VALIDATOR ? health() : Health.UNKNOWN;
    }
  }

  /**
   * An answer in place of a refusal.
   *
   * @param stale whether it is one that the validator gave earlier, and not the operator's fallback
   */
  record Degraded(Response response, Cause cause, boolean stale) implements Outcome {
    @Override
    public Response responseFor(Call call) {
      return response;
    }

    @Override
    public Health health() {
      return cause.health();
    }
  }
}
