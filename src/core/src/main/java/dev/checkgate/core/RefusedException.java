package dev.checkgate.core;

/** A check was refused. That is routine, so it has no stack trace. */
public final class RefusedException extends RuntimeException {
  private final Cause why;

  public RefusedException(Cause why) {
    this(why, why.detail());
  }

  /**
   * @param detail a sentence for the caller that is more exact than the cause's own
   */
  public RefusedException(Cause why, String detail) {
    super(detail, null, false, false);
    this.why = why;
  }

  public Cause why() {
    return why;
  }
}
