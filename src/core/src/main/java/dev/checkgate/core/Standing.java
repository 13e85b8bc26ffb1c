package dev.checkgate.core;

import org.jspecify.annotations.Nullable;

/**
 * What decides a check's turn when not all can be served.
 *
 * @param caller a name that is short and safe to show; empty for an unnamed caller, and null if the
 *     route does not tell callers apart
 * @param loweredByCaller whether the check's own header made it sheddable
 */
public record Standing(Priority priority, @Nullable String caller, boolean loweredByCaller) {
  public static final Standing ORDINARY = new Standing(Priority.NORMAL, null);

  public Standing(Priority priority, @Nullable String caller) {
    this(priority, caller, false);
  }
}
