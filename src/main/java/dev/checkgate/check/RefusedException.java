package dev.checkgate.check;

/**
 * Carries a refusal through a body's stream or WebClient. It is routine, so it has no stack trace.
 */
public final class RefusedException extends RuntimeException {
  private final transient Outcome.Refused refusal;

  public RefusedException(Outcome.Refused refusal) {
    super(refusal.detail(), null, false, false);
    this.refusal = refusal;
  }

  public Outcome.Refused refusal() {
    return refusal;
  }
}
