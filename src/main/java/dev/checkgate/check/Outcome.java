package dev.checkgate.check;

import io.netty.handler.codec.http.HttpHeaders;

/** How a check ended. */
public sealed interface Outcome {

  Health health();

  /** A validator's or a blocking check's own answer, whatever its status. */
  record Answered(int status, HttpHeaders headers, byte[] body) implements Outcome {
    @Override
    public Health health() {
      if (status == 429 || status == 503) {
        return Health.OVERLOADED;
      }
      return status >= 500 ? Health.FAILED : Health.HEALTHY;
    }
  }

  /** The operator's fallback, in place of a problem. */
  record Degraded(Answered answer, Reason reason) implements Outcome {
    @Override
    public Health health() {
      return Health.UNKNOWN;
    }
  }

  /** An outcome without an answer. */
  sealed interface Problem extends Outcome {
    Reason reason();

    /** A fixed sentence for the caller; it names no address and repeats nothing they sent. */
    String detail();
  }

  /** The gateway turned the check away, or its answer. */
  record Refused(Reason reason, String detail) implements Problem {
    @Override
    public Health health() {
      return Health.UNKNOWN;
    }
  }

  /**
   * The check was tried and no answer came.
   *
   * @param mayHaveArrived false only with proof that no validator processed it
   */
  record Failed(Reason reason, String detail, Health health, boolean mayHaveArrived)
      implements Problem {}
}
