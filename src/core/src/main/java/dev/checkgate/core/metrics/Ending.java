package dev.checkgate.core.metrics;

import dev.checkgate.core.Health;
import java.util.Locale;

/** The four ways in which a check ends, as the metrics and the decision log name them. */
public enum Ending {
  ANSWERED,
  REFUSED,
  DEGRADED,
  ABANDONED;

  public static final String NO_REASON = "none";

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The reason that goes with a validator's own answer. */
  public static String reasonFor(Health health) {
    return switch (health) {
      case HEALTHY -> NO_REASON;
      case OVERLOADED -> "validator-busy";
      case FAILED, TIMED_OUT, UNKNOWN -> "validator-error";
    };
  }
}
