package dev.checkgate.telemetry;

import dev.checkgate.check.CacheUse;
import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Standing;
import dev.checkgate.core.metrics.Ending;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.protocol.GrpcStatus;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/**
 * One line of the decision log. It copies what it needs, so a queued line keeps no body or header
 * alive. docs/observability.md is the contract for the format.
 */
record Decision(
    long epochMillis,
    String route,
    String method,
    @Nullable String unknownPath,
    Standing standing,
    String requestId,
    boolean requestIdCut,
    @Nullable String traceId,
    Ending ending,
    String reason,
    @Nullable Cause cause,
    @Nullable Integer status,
    @Nullable Integer grpcStatus,
    @Nullable String validator,
    @Nullable CacheUse cache,
    long totalNanos,
    long queueNanos,
    long validatorNanos) {

  static final int MAX_ID_LENGTH = 200;
  private static final int MAX_METHOD_LENGTH = 32;

  private static final int FORMAT_VERSION = 1;

  /** Always three digits of fraction, so that times sort as text. */
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  /** W3C Trace Context: ids of zeros are invalid, and only versions after 00 may add fields. */
  private static final Pattern TRACEPARENT =
      Pattern.compile(
          "(?!ff|00.{54})[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(-|$)");

  static Decision of(Call call, @Nullable Outcome outcome) {
    Cause cause = Results.causeOf(outcome);
    String answered = outcome == null ? Ending.NO_REASON : Ending.reasonFor(outcome.health());
    Response sent = outcome == null ? null : outcome.responseFor(call);
    String method = call.request().method().name();
    String id = call.request().id();

    return new Decision(
        System.currentTimeMillis(),
        call.route(),
        start(method, MAX_METHOD_LENGTH),
        cause == Cause.UNKNOWN_PATH ? start(call.request().path(), MAX_ID_LENGTH) : null,
        call.standing(),
        start(id, MAX_ID_LENGTH),
        id.length() > MAX_ID_LENGTH,
        traceIdOf(call),
        Results.endingOf(outcome),
        cause == null ? answered : cause.reason().label(),
        cause,
        sent == null ? null : sent.status(),
        sent == null || !Grpc.isSpokenBy(call)
            ? null
            : GrpcStatus.in(sent.headers(), sent.trailers()).code(),
        call.timeline().lastValidator(),
        call.timeline().cacheUse(),
        call.deadline().elapsed(),
        call.timeline().queueNanos(),
        call.timeline().validatorNanos());
  }

  private static String start(String text, int most) {
    return text.substring(0, Math.min(text.length(), most));
  }

  private static @Nullable String traceIdOf(Call call) {
    var span = call.timeline().traced();
    return span != null && span.getSpanContext().isSampled()
        ? span.getSpanContext().getTraceId()
        : traceIdIn(call.request().headers().get("traceparent"));
  }

  static @Nullable String traceIdIn(@Nullable String traceparent) {
    if (traceparent == null) {
      return null;
    }
    var match = TRACEPARENT.matcher(traceparent);
    return match.lookingAt() ? match.group(1) : null;
  }

  void writeTo(JsonGenerator out, String gateway) {
    out.writeStartObject()
        .writeNumberProperty("v", FORMAT_VERSION)
        .writeStringProperty("time", TIME.format(Instant.ofEpochMilli(epochMillis)))
        .writeStringProperty("gateway", gateway);
    if (!route.isEmpty()) {
      out.writeStringProperty("route", route);
    }
    out.writeStringProperty("method", method)
        .writeStringProperty("priority", standing.priority().label());
    if (unknownPath != null) {
      out.writeStringProperty("path", unknownPath);
    }
    String caller = standing.caller();
    if (caller != null && !caller.isEmpty()) {
      out.writeStringProperty("caller", caller);
    }
    out.writeStringProperty("request_id", requestId);
    if (requestIdCut) {
      out.writeBooleanProperty("request_id_cut", true);
    }
    if (traceId != null) {
      out.writeStringProperty("trace_id", traceId);
    }
    out.writeStringProperty("outcome", ending.label()).writeStringProperty("reason", reason);
    if (cause != null) {
      out.writeStringProperty("cause", cause.label());
    }
    if (status != null) {
      out.writeNumberProperty("status", status);
    }
    if (grpcStatus != null) {
      out.writeNumberProperty("grpc_status", grpcStatus);
    }
    if (validator != null) {
      out.writeStringProperty("validator", validator);
    }
    if (cache != null) {
      out.writeStringProperty("cache", cache.label());
    }
    out.writeNumberProperty("total_ms", millis(totalNanos))
        .writeNumberProperty("queue_ms", millis(queueNanos))
        .writeNumberProperty("validator_ms", millis(validatorNanos))
        .writeEndObject()
        .writeRaw('\n');
  }

  private static BigDecimal millis(long nanos) {
    return BigDecimal.valueOf(nanos / 100_000, 1);
  }
}
