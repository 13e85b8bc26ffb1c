package dev.checkgate.settings;

/** A reason not to start that the operator can mend. Its message names the setting. */
public final class StartupException extends RuntimeException {
  public StartupException(String message) {
    super(message);
  }
}
