package dev.checkgate.core;

import java.util.Locale;

/** Why a check got no answer from a validator. The labels are public: callers branch on them. */
public enum Reason {
  RATE_LIMITED(429),
  OVERLOADED(503),
  VALIDATOR_DOWN(503),
  TIMEOUT(504),
  VALIDATOR_UNREACHABLE(502),
  VALIDATOR_BROKEN(502),
  CHECK_FAILED(500),
  BAD_REQUEST(400),
  NOT_FOUND(404),
  METHOD_NOT_ALLOWED(405),
  UPLOAD_TIMEOUT(408),
  BODY_TOO_LARGE(413);

  private final int status;
  private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

  Reason(int status) {
    this.status = status;
  }

  public int status() {
    return status;
  }

  public String label() {
    return label;
  }
}
