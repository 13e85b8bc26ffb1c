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

  /** Whether the same check may well succeed a second later. */
  public boolean invitesRetry() {
    return status == 429 || status == 503;
  }

  /** The value of Proxy-Status, with an error type of RFC 9209. */
  public String proxyStatus() {
    return "checkgate; error="
        + switch (this) {
          case RATE_LIMITED -> "http_request_denied";
          case OVERLOADED -> "connection_limit_reached";
          case VALIDATOR_DOWN, VALIDATOR_UNREACHABLE -> "destination_unavailable";
          case TIMEOUT -> "http_response_timeout";
          case VALIDATOR_BROKEN -> "http_response_incomplete";
          case CHECK_FAILED -> "proxy_internal_error";
          case BAD_REQUEST, NOT_FOUND, METHOD_NOT_ALLOWED, UPLOAD_TIMEOUT, BODY_TOO_LARGE ->
              "http_request_error";
        };
  }
}
