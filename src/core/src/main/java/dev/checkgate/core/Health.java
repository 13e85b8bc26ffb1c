package dev.checkgate.core;

/** What an outcome says about the validator, or the blocking check, that was asked. */
public enum Health {
  /** It answered in time, whether it approved the check or not. */
  HEALTHY,
  /** It said that it is busy, as with a 429, a 503 or a refused stream. */
  OVERLOADED,
  /** It did not answer in time. */
  TIMED_OUT,
  /** Any other 5xx, no connection, or a broken answer. */
  FAILED,
  /** Nothing: it was not asked, or the caller's own deadline ended the call. */
  UNKNOWN;

  public static Health ofHttpStatus(int status) {
    if (status == 429 || status == 503) {
      return OVERLOADED;
    }
    return status >= 500 ? FAILED : HEALTHY;
  }
}
