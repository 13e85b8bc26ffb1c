package dev.checkgate.check;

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
   */
  record Refused(Cause cause, String detail) implements Outcome {
    @Override
    public Response responseFor(Call call) {
      return call.protocol().render(this);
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

  /** The operator's fallback, in place of a refusal. */
  record Degraded(Response response, Cause cause) implements Outcome {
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
