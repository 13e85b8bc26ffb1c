package dev.checkgate.status;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.core.Priority;
import dev.checkgate.telemetry.Ending;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a check ended. Each check is counted once, under one result, and every figure is a sum of
 * those counts. So no two figures can disagree about a check that ends while they are read.
 *
 * @param cause null unless the gateway refused the check
 */
record Result(Priority priority, Kind kind, @Nullable Cause cause) {
  enum Kind {
    ON_TIME,
    /** A healthy answer, after the SLA. */
    LATE,
    BUSY,
    ERROR,
    ABANDONED,
    REFUSED,
    DEGRADED
  }

  private static final List<Priority> PRIORITIES = List.of(Priority.values());
  private static final List<Kind> KINDS = List.of(Kind.values());
  private static final List<Cause> CAUSES = List.of(Cause.values());
  private static final int CAUSES_OR_NONE = CAUSES.size() + 1;

  /** Every {@link #index} is below this. */
  static final int COUNT = PRIORITIES.size() * KINDS.size() * CAUSES_OR_NONE;

  static Result of(Call call, @Nullable Outcome outcome) {
    return new Result(call.standing().priority(), kindOf(call, outcome), Ending.causeOf(outcome));
  }

  private static Kind kindOf(Call call, @Nullable Outcome outcome) {
    if (outcome == null) {
      return Kind.ABANDONED;
    }
    if (!(outcome instanceof Outcome.Answered)) {
      return outcome instanceof Outcome.Degraded ? Kind.DEGRADED : Kind.REFUSED;
    }
    return switch (outcome.health()) {
      case HEALTHY -> Ending.isOnTime(call, outcome) ? Kind.ON_TIME : Kind.LATE;
      case OVERLOADED -> Kind.BUSY;
      case FAILED, TIMED_OUT, UNKNOWN -> Kind.ERROR;
    };
  }

  @SuppressWarnings("EnumOrdinal") // An index never leaves the process.
  int index() {
    int row = priority.ordinal() * KINDS.size() + kind.ordinal();
    return row * CAUSES_OR_NONE + (cause == null ? CAUSES.size() : cause.ordinal());
  }

  static Result at(int index) {
    int row = index / CAUSES_OR_NONE;
    int column = index % CAUSES_OR_NONE;
    return new Result(
        PRIORITIES.get(row / KINDS.size()),
        KINDS.get(row % KINDS.size()),
        column == CAUSES.size() ? null : CAUSES.get(column));
  }

  /** False for a request that no capacity would have served, such as a stray GET. */
  boolean isValid() {
    return cause == null
        || switch (cause.reason()) {
          case BAD_REQUEST, NOT_FOUND, METHOD_NOT_ALLOWED, UPLOAD_TIMEOUT, BODY_TOO_LARGE -> false;
          default -> true;
        };
  }

  boolean isOnTime() {
    return kind == Kind.ON_TIME;
  }

  boolean isLost() {
    return isValid() && !isOnTime();
  }

  boolean isFallback() {
    return kind == Kind.DEGRADED;
  }

  /** As in the metrics. Null if nobody refused the check. */
  @Nullable String reason() {
    return switch (kind) {
      case BUSY -> Ending.reasonFor(Health.OVERLOADED);
      case ERROR -> Ending.reasonFor(Health.FAILED);
      default -> cause == null ? null : cause.reason().label();
    };
  }
}
