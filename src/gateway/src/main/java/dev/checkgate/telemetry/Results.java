package dev.checkgate.telemetry;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.metrics.Ending;
import dev.checkgate.core.metrics.Result;
import dev.checkgate.core.metrics.Result.Kind;
import org.jspecify.annotations.Nullable;

/** Names an outcome as the metrics and the decision log do. Without one, the caller left. */
final class Results {
  private Results() {}

  static Result of(Call call, @Nullable Outcome outcome, long elapsedNanos) {
    Kind kind = kindOf(outcome, elapsedNanos <= call.deadline().slaNanos());
    return Result.of(call.standing().priority(), kind, causeOf(outcome));
  }

  static Ending endingOf(@Nullable Outcome outcome) {
    return kindOf(outcome, true).ending();
  }

  /** Null unless the gateway refused the check, whether or not the fallback stood in. */
  static @Nullable Cause causeOf(@Nullable Outcome outcome) {
    if (outcome instanceof Outcome.Refused refusal) {
      return refusal.cause();
    }
    return outcome instanceof Outcome.Degraded fallback ? fallback.cause() : null;
  }

  private static Kind kindOf(@Nullable Outcome outcome, boolean withinSla) {
    if (outcome == null) {
      return Kind.ABANDONED;
    }
    if (outcome instanceof Outcome.Answered) {
      return Kind.ofAnswer(outcome.health(), withinSla);
    }
    return outcome instanceof Outcome.Degraded ? Kind.DEGRADED : Kind.REFUSED;
  }
}
