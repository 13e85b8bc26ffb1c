package dev.checkgate.telemetry;

import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import java.util.Locale;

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

  static Ending of(Outcome outcome) {
    if (outcome instanceof Outcome.Problem) {
      return REFUSED;
    }
    return outcome instanceof Outcome.Degraded ? DEGRADED : ANSWERED;
  }

  /** The reason that goes with a validator's own answer. */
  static String reasonFor(Health health) {
    return switch (health) {
      case OVERLOADED -> "validator-busy";
      case FAILED -> "validator-error";
      default -> NO_REASON;
    };
  }
}
