package dev.checkgate.core;

import java.util.Objects;
import java.util.stream.Stream;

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

  /** Whether an error is a refusal, or a client's own exception that wraps one. */
  public static boolean isIn(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
        .limit(8)
        .anyMatch(RefusedException.class::isInstance);
  }

  /** What callers branch on. It has the HTTP status. */
  public Reason reason() {
    return why.reason();
  }

  /** The exact cause. */
  public Cause why() {
    return why;
  }
}
