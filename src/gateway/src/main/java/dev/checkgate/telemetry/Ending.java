package dev.checkgate.telemetry;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The four ways in which a check ends, as the metrics and the decision log name them. */
public enum Ending {
  ANSWERED,
  REFUSED,
  DEGRADED,
  ABANDONED;

  static final String NO_REASON = "none";

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  static Ending of(@Nullable Outcome outcome) {
    if (outcome == null) {
      return ABANDONED;
    }
    if (outcome instanceof Outcome.Refused) {
      return REFUSED;
    }
    return outcome instanceof Outcome.Degraded ? DEGRADED : ANSWERED;
  }

  /** Null unless the gateway refused the check, whether or not the fallback stood in. */
  static @Nullable Cause causeOf(@Nullable Outcome outcome) {
    if (outcome instanceof Outcome.Refused refusal) {
      return refusal.cause();
    }
    return outcome instanceof Outcome.Degraded fallback ? fallback.cause() : null;
  }

  /** The reason that goes with a validator's own answer. */
  static String reasonFor(Health health) {
    return switch (health) {
      case HEALTHY -> NO_REASON;
      case OVERLOADED -> "validator-busy";
      case FAILED, TIMED_OUT, UNKNOWN -> "validator-error";
    };
  }
}
