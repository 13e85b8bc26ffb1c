package dev.checkgate.status;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Cause.Party;
import dev.checkgate.core.metrics.Result;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** One way to lose a check: who is behind it, and the words for it. */
record Loss(Party party, String explanation) {

  /** The commonest loss of the party that loses most. Empty if too few checks were lost. */
  static Optional<Loss> chief(Counts<Result> checks, boolean hasValidators) {
    long lost = checks.sum(Result::isLost);
    if (!Counts.areTooMany(lost, checks.sum(Result::isValid))) {
      return Optional.empty();
    }
    // A gateway short of CPU also causes timeouts and a lower limit, which look like a validator's.
    if (4 * checks.sum(result -> result.cause() == Cause.CPU) >= lost) {
      return Optional.of(of(Cause.CPU));
    }
    Function<Result, Loss> loss = result -> of(result, hasValidators);
    return checks
        .commonest(Result::isLost, loss.andThen(Loss::party))
        .flatMap(
            party ->
                checks.commonest(
                    result -> result.isLost() && loss.apply(result).party == party, loss));
  }

  static Loss of(Result result, boolean hasValidators) {
    // With no validator, only a blocking check inside the gateway gives answers.
    Party answering = hasValidators ? Party.VALIDATOR : Party.GATEWAY;
    String calls = hasValidators ? "Calls are answered" : "A blocking check answers";
    return switch (result.kind()) {
      case REFUSED, DEGRADED -> of(Objects.requireNonNull(result.cause()));
      case BUSY -> new Loss(answering, calls + " with 429 or 503.");
      case ERROR -> new Loss(answering, calls + " with errors.");
      case ABANDONED -> new Loss(Party.CALLER, "They leave before the answer comes.");
      case LATE ->
          new Loss(
              Party.GATEWAY, "It passes answers on late, as it does when paused or short of CPU.");
      case ON_TIME -> throw new IllegalArgumentException("A check that was on time is no loss");
    };
  }

  private static Loss of(Cause cause) {
    String explanation =
        switch (cause) {
          case UNKNOWN_PATH -> "They ask for a path that has no route.";
          case WRONG_METHOD -> "They use a method that the route does not take.";
          case STREAMING -> "They make streaming gRPC calls, and only unary ones pass.";
          case NEEDS_HTTP2 -> "They send gRPC, and the validator is called over HTTP/1.1.";
          case LARGE_BODY -> "Their bodies are too large.";
          case SLOW_UPLOAD -> "Their bodies do not arrive in time.";
          case SHORT_DEADLINE -> "They set deadlines that are too short to meet.";
          case RATE_LIMIT -> "They send more than checkgate.rate-limit.per-second allows.";
          case CPU -> "It is short of CPU. Add cores or instances.";
          case MEMORY -> "It has no memory left for bodies. Raise -Xmx or add instances.";
          case DESCRIPTORS -> "It cannot open a socket. Raise its limit on open files.";
          case CEILING -> "Its bulkhead is full. Raise checkgate.bulkhead.max-concurrent.";
          case LATE_START ->
              "Checks lose their time before the call, in the wait queue or a blocking check.";
          case BLOCKING_FULL -> "A blocking check cannot take more.";
          case BLOCKING_TIMEOUT -> "A blocking check does not end in time.";
          case LIMIT ->
              "More checks arrive than the adaptive limit admits, and the excess is refused.";
          case BREAKER_OPEN -> "Checks are refused while every breaker is open.";
          case PAUSED -> "Checks are refused for the time that its Retry-After asked for.";
          case NO_CONNECTION -> "No connection can be made.";
          case NO_ANSWER -> "Answers do not come within the timeout.";
          default ->
              switch (cause.party()) {
                case CALLER -> "Their paths, headers or bodies are malformed.";
                case GATEWAY -> "A blocking check, or the gateway itself, is failing. See the log.";
                case VALIDATOR -> "Calls are turned away, or their answers are broken.";
              };
        };
    return new Loss(cause.party(), explanation);
  }
}
