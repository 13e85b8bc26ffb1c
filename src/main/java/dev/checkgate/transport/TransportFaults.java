package dev.checkgate.transport;

import static dev.checkgate.check.Reason.BAD_REQUEST;
import static dev.checkgate.check.Reason.BODY_TOO_LARGE;
import static dev.checkgate.check.Reason.VALIDATOR_BROKEN;
import static dev.checkgate.check.Reason.VALIDATOR_UNREACHABLE;

import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.io.BodyReader;
import dev.checkgate.io.LogThrottle;
import io.netty.handler.codec.http2.Http2Exception.HeaderListSizeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import reactor.netty.channel.AbortedException;

/** Classifies a failed exchange, once: whose fault it was, and whether the check left. */
final class TransportFaults {
  private static final Logger log = LoggerFactory.getLogger(TransportFaults.class);
  private static final String CLOSED_BEFORE_SEND =
      String.valueOf(AbortedException.beforeSend().getMessage());

  private static final Outcome UNREACHABLE =
      new Outcome.Failed(
          VALIDATOR_UNREACHABLE, "No connection: the check was not sent.", Health.FAILED, false);

  /** Servers recycle connections as routine, so this is no mark against one. */
  private static final Outcome TURNED_AWAY =
      new Outcome.Failed(
          VALIDATOR_UNREACHABLE, "The validator did not take the check.", Health.UNKNOWN, false);

  /** Within the validator's stream limit, a refusal says what a 503 does. */
  private static final Outcome REFUSED =
      new Outcome.Failed(
          VALIDATOR_UNREACHABLE, "The validator refused the check.", Health.OVERLOADED, false);

  static final Outcome BROKEN =
      new Outcome.Failed(
          VALIDATOR_BROKEN, "The answer was cut off or malformed.", Health.FAILED, true);

  /** A caller may be able to provoke these two, so they count against no breaker. */
  private static final Outcome TOO_LARGE =
      new Outcome.Refused(VALIDATOR_BROKEN, "The answer was too large.");

  private static final Outcome UNSENDABLE =
      new Outcome.Refused(
          BAD_REQUEST, "The headers are more than the validator takes, or malformed.");

  private final String validator;
  private final LogThrottle logging = new LogThrottle();

  TransportFaults(String validator) {
    this.validator = validator;
  }

  /**
   * Returns the outcome of an exchange that ended in this error.
   *
   * @param watch null if the check never reached a connection
   */
  Outcome classify(Throwable error, @Nullable AnswerWatch watch, long now) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(error);
    if (cause instanceof BodyReader.Rejected rejected) {
      return rejected.refusal().reason() == BODY_TOO_LARGE ? TOO_LARGE : rejected.refusal();
    }
    if ((cause instanceof HeaderListSizeException tooMany && !tooMany.duringDecode())
        || (cause instanceof IllegalArgumentException
            && watch != null
            && watch.provesUnprocessed())) {
      return UNSENDABLE;
    }
    if (watch != null && watch.wasRefused()) {
      return REFUSED;
    }
    if (CLOSED_BEFORE_SEND.equals(cause.getMessage())
        || (watch != null && watch.provesUnprocessed())) {
      return TURNED_AWAY;
    }
    if (watch == null) {
      report("is unreachable", cause.toString(), now);
      return UNREACHABLE;
    }
    // The message of a decoding error can quote the answer.
    report("broke off an exchange", cause.getClass().getName(), now);
    return BROKEN;
  }

  /** Callers are not told the cause, such as a bad certificate, so the log is: now and then. */
  private void report(String what, String cause, long now) {
    if (logging.isDue(now)) {
      log.warn("Validator {} {}: {}", validator, what, cause);
    }
  }
}
