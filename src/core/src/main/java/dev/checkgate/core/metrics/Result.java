package dev.checkgate.core.metrics;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.core.Priority;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a check ended. Each check is counted once, under one result, and every figure is a sum of
 * those counts. So no two figures can disagree about a check that ends while they are read.
 *
 * @param cause null unless the gateway refused the check
 */
public record Result(Priority priority, Kind kind, @Nullable Cause cause) {
  public enum Kind {
    ON_TIME,
    /** A healthy answer, after the SLA. */
    LATE,
    BUSY,
    ERROR,
    ABANDONED,
    // These two have a cause, and must come last.
    REFUSED,
    DEGRADED;

    public Ending ending() {
      return switch (this) {
        case ON_TIME, LATE, BUSY, ERROR -> Ending.ANSWERED;
        case ABANDONED -> Ending.ABANDONED;
        case REFUSED -> Ending.REFUSED;
        case DEGRADED -> Ending.DEGRADED;
      };
    }

    /** That of a validator's own answer. */
    public static Kind ofAnswer(Health health, boolean withinSla) {
      return switch (health) {
        case HEALTHY -> withinSla ? ON_TIME : LATE;
        case OVERLOADED -> BUSY;
        case FAILED, TIMED_OUT, UNKNOWN -> ERROR;
      };
    }
  }

  private static final List<Kind> WITHOUT_CAUSE =
      List.of(Kind.ON_TIME, Kind.LATE, Kind.BUSY, Kind.ERROR, Kind.ABANDONED);

  /** Each at its {@link #index}. They are made once, so that a check allocates none. */
  public static final List<Result> ALL = all();

  private static final int PER_PRIORITY = ALL.size() / Priority.values().length;

  private static List<Result> all() {
    List<Result> all = new ArrayList<>();
    for (Priority priority : Priority.values()) {
      WITHOUT_CAUSE.forEach(kind -> all.add(new Result(priority, kind, null)));
      for (Cause cause : Cause.values()) {
        all.add(new Result(priority, Kind.REFUSED, cause));
        all.add(new Result(priority, Kind.DEGRADED, cause));
      }
    }
    return List.copyOf(all);
  }

  public static Result of(Priority priority, Kind kind, @Nullable Cause cause) {
    return ALL.get(index(priority, kind, cause));
  }

  int index() {
    return index(priority, kind, cause);
  }

  @SuppressWarnings("EnumOrdinal") // An index never leaves the process.
  private static int index(Priority priority, Kind kind, @Nullable Cause cause) {
    int ofCause = cause == null ? 0 : 2 * cause.ordinal();
    return priority.ordinal() * PER_PRIORITY + kind.ordinal() + ofCause;
  }

  /** False where the fallback stands in for a cause that never allows it. */
  public boolean isPossible() {
    return !isFallback() || (cause != null && cause.fallback() != Cause.FallbackRule.NEVER);
  }

  boolean isShed() {
    return cause != null && cause.shedsLoad();
  }

  /** False for a request that no capacity would have served, such as a stray GET. */
  public boolean isValid() {
    return cause == null
        || switch (cause.reason()) {
          case BAD_REQUEST, NOT_FOUND, METHOD_NOT_ALLOWED, UPLOAD_TIMEOUT, BODY_TOO_LARGE -> false;
          default -> true;
        };
  }

  public boolean isOnTime() {
    return kind == Kind.ON_TIME;
  }

  public boolean isLost() {
    return isValid() && !isOnTime();
  }

  public boolean isFallback() {
    return kind == Kind.DEGRADED;
  }

  /** As in the metrics. Null if nobody refused the check. */
  public @Nullable String reason() {
    return switch (kind) {
      case BUSY -> Ending.reasonFor(Health.OVERLOADED);
      case ERROR -> Ending.reasonFor(Health.FAILED);
      default -> cause == null ? null : cause.reason().label();
    };
  }
}
