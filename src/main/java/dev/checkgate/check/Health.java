package dev.checkgate.check;

/** What an outcome says about the validator. The breaker, balancer and limit all read this. */
public enum Health {
  /** It answered in time, whether it approved the check or not. */
  HEALTHY,
  /** It answered 429 or 503, or refused the stream. */
  OVERLOADED,
  /** It used up the time that the gateway gave it. */
  TIMED_OUT,
  /** Any other 5xx, no connection, or a broken answer. */
  FAILED,
  /** Nothing: the gateway refused the check, or the caller's own deadline ended it. */
  UNKNOWN
}
