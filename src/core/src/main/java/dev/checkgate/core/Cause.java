package dev.checkgate.core;

import static dev.checkgate.core.Cause.FallbackRule.ALWAYS;
import static dev.checkgate.core.Cause.FallbackRule.NEVER;
import static dev.checkgate.core.Cause.FallbackRule.WITH_FULL_SLA;
import static dev.checkgate.core.Cause.Party.CALLER;
import static dev.checkgate.core.Cause.Party.GATEWAY;
import static dev.checkgate.core.Cause.Party.VALIDATOR;
import static dev.checkgate.core.Health.FAILED;
import static dev.checkgate.core.Health.TIMED_OUT;
import static dev.checkgate.core.Health.UNKNOWN;
import static dev.checkgate.core.Reason.BAD_REQUEST;
import static dev.checkgate.core.Reason.BODY_TOO_LARGE;
import static dev.checkgate.core.Reason.CHECK_FAILED;
import static dev.checkgate.core.Reason.METHOD_NOT_ALLOWED;
import static dev.checkgate.core.Reason.NOT_FOUND;
import static dev.checkgate.core.Reason.OVERLOADED;
import static dev.checkgate.core.Reason.RATE_LIMITED;
import static dev.checkgate.core.Reason.TIMEOUT;
import static dev.checkgate.core.Reason.UPLOAD_TIMEOUT;
import static dev.checkgate.core.Reason.VALIDATOR_BROKEN;
import static dev.checkgate.core.Reason.VALIDATOR_DOWN;
import static dev.checkgate.core.Reason.VALIDATOR_UNREACHABLE;

import java.util.Locale;

/**
 * Why a check was refused. The place that refuses names the cause, and everything that follows from
 * it is in this table: what the caller is told, who is to blame, what the limit and the breakers
 * learn, and whether the fallback may stand in. The labels are public.
 */
public enum Cause {
  // The request itself.
  UNKNOWN_PATH(NOT_FOUND, CALLER, UNKNOWN, NEVER, "No route has this path."),
  WRONG_METHOD(METHOD_NOT_ALLOWED, CALLER, UNKNOWN, NEVER, "The route does not take this method."),
  UNSAFE_PATH(BAD_REQUEST, CALLER, UNKNOWN, NEVER, "The path could leave its route's prefix."),
  STREAMING(
      NOT_FOUND, CALLER, UNKNOWN, NEVER, "This is a streaming call, and only unary ones pass."),
  NEEDS_HTTP2(
      NOT_FOUND,
      CALLER,
      UNKNOWN,
      NEVER,
      "gRPC needs HTTP/2, and the validator is called over HTTP/1.1."),
  BAD_HEADERS(BAD_REQUEST, CALLER, UNKNOWN, NEVER, "The headers are malformed or too many."),
  BAD_BODY(BAD_REQUEST, CALLER, UNKNOWN, NEVER, "The body was cut off or malformed."),
  LARGE_BODY(BODY_TOO_LARGE, CALLER, UNKNOWN, NEVER, "The body is too large."),
  SLOW_UPLOAD(UPLOAD_TIMEOUT, CALLER, UNKNOWN, NEVER, "The body did not arrive in time."),
  SHORT_DEADLINE(TIMEOUT, CALLER, UNKNOWN, NEVER, "The caller's deadline is too short to meet."),
  RATE_LIMIT(RATE_LIMITED, CALLER, UNKNOWN, NEVER, "The gateway is over its rate limit."),

  // The gateway's own resources. A caller can use them up while the validator is well.
  CPU(OVERLOADED, GATEWAY, UNKNOWN, NEVER, "The gateway is short of CPU."),
  MEMORY(OVERLOADED, GATEWAY, UNKNOWN, NEVER, "The gateway has no memory left for this body."),
  DESCRIPTORS(OVERLOADED, GATEWAY, UNKNOWN, NEVER, "The gateway cannot open a socket."),
  CEILING(OVERLOADED, GATEWAY, UNKNOWN, WITH_FULL_SLA, "The gateway's bulkhead is full."),
  LATE_START(TIMEOUT, GATEWAY, TIMED_OUT, WITH_FULL_SLA, "Too little time was left for the call."),
  BUG(CHECK_FAILED, GATEWAY, UNKNOWN, NEVER, "The gateway failed."),

  // A blocking check that did not finish might have denied, so these all fail closed.
  BLOCKING_FULL(OVERLOADED, GATEWAY, UNKNOWN, NEVER, "The blocking check cannot take more."),
  BLOCKING_TIMEOUT(TIMEOUT, GATEWAY, TIMED_OUT, NEVER, "The blocking check did not end in time."),
  BLOCKING_ERROR(CHECK_FAILED, GATEWAY, UNKNOWN, NEVER, "The blocking check failed."),
  NO_VALIDATOR(
      CHECK_FAILED,
      GATEWAY,
      UNKNOWN,
      NEVER,
      "The blocking check gave no answer, and there is no validator."),

  // The validator did not get the check.
  LIMIT(OVERLOADED, VALIDATOR, UNKNOWN, WITH_FULL_SLA, "The validator cannot take more."),
  BREAKER_OPEN(VALIDATOR_DOWN, VALIDATOR, UNKNOWN, ALWAYS, "No validator is answering."),
  /** A flood can use up a vendor's quota, so this is as strict as the rate limit. */
  PAUSED(RATE_LIMITED, VALIDATOR, UNKNOWN, NEVER, "The validator has asked for a pause."),
  NO_CONNECTION(VALIDATOR_UNREACHABLE, VALIDATOR, FAILED, ALWAYS, "No connection could be made."),
  /** Servers recycle connections as routine, so this is no mark against one. */
  CONNECTION_CLOSED(
      VALIDATOR_UNREACHABLE, VALIDATOR, UNKNOWN, ALWAYS, "The validator did not take the check."),
  STREAM_REFUSED(
      VALIDATOR_UNREACHABLE,
      VALIDATOR,
      Health.OVERLOADED,
      ALWAYS,
      "The validator refused the check."),

  // The validator may have got the check.
  NO_ANSWER(TIMEOUT, VALIDATOR, TIMED_OUT, WITH_FULL_SLA, "No answer came in time."),
  // It may have been a denial, and a caller may be able to provoke either of these.
  BROKEN_ANSWER(VALIDATOR_BROKEN, VALIDATOR, FAILED, NEVER, "The answer was cut off or malformed."),

  UNUSABLE_ANSWER(VALIDATOR_BROKEN, VALIDATOR, UNKNOWN, NEVER, "The answer cannot be passed on.");

  /** Who is to blame. */
  public enum Party {
    CALLER,
    GATEWAY,
    VALIDATOR
  }

  /**
   * When the fallback may stand in, strictest first. It may approve, so no caller must be able to
   * choose it.
   */
  public enum FallbackRule {
    NEVER,
    /**
     * Only for a check that had the usual chance. Its caller neither shortened the deadline nor
     * lowered the priority, and the gateway did not overrun the SLA.
     */
    WITH_FULL_SLA,
    ALWAYS
  }

  private final Reason reason;
  private final Party party;
  private final Health health;
  private final FallbackRule fallback;
  private final String detail;
  private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

  Cause(Reason reason, Party party, Health health, FallbackRule fallback, String detail) {
    this.reason = reason;
    this.party = party;
    this.health = health;
    this.fallback = fallback;
    this.detail = detail;
  }

  /** A sentence for the caller. */
  public String detail() {
    return detail;
  }

  public Reason reason() {
    return reason;
  }

  /** Whether the check was refused so that others can be served. */
  public boolean shedsLoad() {
    return reason == OVERLOADED || reason == RATE_LIMITED;
  }

  public Party party() {
    return party;
  }

  public Health health() {
    return health;
  }

  public FallbackRule fallback() {
    return fallback;
  }

  public String label() {
    return label;
  }
}
