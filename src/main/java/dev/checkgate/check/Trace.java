package dev.checkgate.check;

import org.jspecify.annotations.Nullable;

/** Where one check spent its time. Stages note it here, on the call's loop. */
public final class Trace {
  private long queueNanos;
  private long validatorNanos;
  private @Nullable String validator;

  public void waited(long nanos) {
    queueNanos += nanos;
  }

  /** A blocking check's time counts as a validator's, but names none. */
  public void blocked(long nanos) {
    validatorNanos += nanos;
  }

  /** Notes one exchange. A resent check adds up its times and keeps the last name. */
  public void called(String name, long nanos) {
    validator = name;
    validatorNanos += nanos;
  }

  public long queueNanos() {
    return queueNanos;
  }

  public long validatorNanos() {
    return validatorNanos;
  }

  public @Nullable String validator() {
    return validator;
  }
}
