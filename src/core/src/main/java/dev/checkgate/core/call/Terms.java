package dev.checkgate.core.call;

import dev.checkgate.core.Health;
import dev.checkgate.core.Priority;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the application says about one call.
 *
 * @param caller null if it names none
 * @param deadline null for the whole SLA
 * @param judge what an exception says about the validator
 */
public record Terms(
    Priority priority,
    @Nullable String caller,
    @Nullable Duration deadline,
    Function<Throwable, Health> judge) {

  public Terms with(Priority other) {
    return new Terms(other, caller, deadline, judge);
  }

  public Terms withCaller(String name) {
    return new Terms(priority, name, deadline, judge);
  }

  public Terms withDeadline(Duration left) {
    return new Terms(priority, caller, left, judge);
  }

  public Terms withJudge(Function<Throwable, Health> other) {
    return new Terms(priority, caller, deadline, other);
  }
}
