package dev.checkgate.check;

/** Hears how each check ended, on the check's event loop: it must not block. */
public interface CheckListener {
  void ended(Call call, Outcome outcome);

  /** The caller left after the upload and before there was an outcome. */
  void abandoned(Call call);
}
