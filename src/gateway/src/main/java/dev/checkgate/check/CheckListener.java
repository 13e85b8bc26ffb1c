package dev.checkgate.check;

import org.jspecify.annotations.Nullable;

/** Hears how each check ended, on the check's event loop. It must not block. */
@FunctionalInterface
public interface CheckListener {

  /**
   * Called once for each check.
   *
   * @param outcome null if the caller left after the upload and before there was one
   */
  void ended(Call call, @Nullable Outcome outcome);
}
