package dev.checkgate.protocol;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Protocol;
import dev.checkgate.check.Response;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.Reason;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.nio.ByteBuffer;

/**
 * Unary gRPC. Messages stay opaque: only their length prefix and {@code grpc-status} are read.
 * Refusals are trailers-only, because clients retry no other kind.
 */
public final class Grpc implements Protocol {
  public static final Protocol INSTANCE = new Grpc();

  /** A message starts with a flag for compression and four bytes of length. */
  private static final int PREFIX_BYTES = 5;

  public static final String TYPE = "application/grpc";

  private static final byte[] NO_BODY = new byte[0];

  private static final int PUSHBACK_MILLIS = 1000;
  private static final int DO_NOT_RETRY = -1;

  private Grpc() {}

  public static boolean isSpokenBy(Call call) {
    return call.protocol() instanceof Grpc;
  }

  /** Whether the content type is gRPC's, with any suffix such as +proto. gRPC-Web's is not. */
  public static boolean isNamedIn(HttpHeaders headers) {
    String type = headers.get(CONTENT_TYPE);
    return type != null
        && type.regionMatches(true, 0, TYPE, 0, TYPE.length())
        && (type.length() == TYPE.length() || "+;".indexOf(type.charAt(TYPE.length())) >= 0);
  }

  /** The body that carries one message. */
  public static byte[] frame(byte... message) {
    return ByteBuffer.allocate(PREFIX_BYTES + message.length)
        .put((byte) 0)
        .putInt(message.length)
        .put(message)
        .array();
  }

  /** A call's successful answer. */
  public static Response ok(byte[] framedMessage) {
    return new Response(
        200,
        typed(),
        framedMessage,
        new DefaultHttpHeaders().addInt(GrpcStatus.HEADER, GrpcStatus.OK.code()));
  }

  @Override
  public Health classify(Response answer) {
    if (isNamedIn(answer.headers())) {
      return GrpcStatus.in(answer.headers(), answer.trailers()).health();
    }
    // From a proxy, or from a server that takes no gRPC and may be well for its other callers.
    Health plain = PlainHttp.INSTANCE.classify(answer);
    return plain == Health.HEALTHY ? Health.UNKNOWN : plain;
  }

  @Override
  public int statusOf(Response answer) {
    if (!isNamedIn(answer.headers())) {
      return answer.status();
    }
    GrpcStatus status = GrpcStatus.in(answer.headers(), answer.trailers());
    return switch (status) {
      case OK -> 200;
      case UNAUTHENTICATED -> 401;
      case PERMISSION_DENIED -> 403;
      case NOT_FOUND, UNIMPLEMENTED -> 404;
      case RESOURCE_EXHAUSTED -> 429;
      case UNAVAILABLE -> 503;
      default -> status.health() == Health.HEALTHY ? 400 : 500;
    };
  }

  @Override
  public Response render(Outcome.Refused refusal, Call call) {
    Reason reason = refusal.cause().reason();
    Response response = trailersOnly(statusFor(reason), reason.label() + ": " + refusal.detail());
    response
        .headers()
        .add(PlainHttp.PROXY_STATUS, reason.proxyStatus())
        .add("checkgate-cause", refusal.cause().label());
    if (reason == Reason.OVERLOADED || reason == Reason.VALIDATOR_DOWN) {
      response.headers().addInt("grpc-retry-pushback-ms", pushbackMillis(call));
    }
    return response;
  }

  /** A client waits out the pushback even past its own deadline, and then reports that instead. */
  private static int pushbackMillis(Call call) {
    Deadline deadline = call.deadline();
    long left = DeadlineHeaders.allowedNanos(call.request().headers()) - deadline.elapsed();
    return left >= MILLISECONDS.toNanos(PUSHBACK_MILLIS) + deadline.slaNanos()
        ? PUSHBACK_MILLIS
        : DO_NOT_RETRY;
  }

  /** UNAVAILABLE invites a retry, so it is not given for a call that may have been processed. */
  private static GrpcStatus statusFor(Reason reason) {
    return switch (reason) {
      case OVERLOADED, VALIDATOR_DOWN, VALIDATOR_UNREACHABLE -> GrpcStatus.UNAVAILABLE;
      case VALIDATOR_BROKEN, CHECK_FAILED -> GrpcStatus.INTERNAL;
      case TIMEOUT, UPLOAD_TIMEOUT -> GrpcStatus.DEADLINE_EXCEEDED;
      case RATE_LIMITED, BODY_TOO_LARGE -> GrpcStatus.RESOURCE_EXHAUSTED;
      case NOT_FOUND, METHOD_NOT_ALLOWED -> GrpcStatus.UNIMPLEMENTED;
      case BAD_REQUEST -> GrpcStatus.INVALID_ARGUMENT;
    };
  }

  @Override
  public Response translate(Response plain) {
    if (plain.status() == 200 && isNamedIn(plain.headers())) {
      return ok(plain.body());
    }
    GrpcStatus status =
        switch (plain.status()) {
          case 400, 422 -> GrpcStatus.INVALID_ARGUMENT;
          case 401 -> GrpcStatus.UNAUTHENTICATED;
          case 403 -> GrpcStatus.PERMISSION_DENIED;
          case 404 -> GrpcStatus.NOT_FOUND;
          case 429 -> GrpcStatus.RESOURCE_EXHAUSTED;
          case 503 -> GrpcStatus.UNAVAILABLE;
          default ->
              plain.status() / 100 == 4 ? GrpcStatus.FAILED_PRECONDITION : GrpcStatus.INTERNAL;
        };
    return trailersOnly(
        status, "A blocking check answered with HTTP status " + plain.status() + ".");
  }

  @Override
  public boolean allowsRewriting() {
    return false;
  }

  @Override
  public long announcedLength(byte[] start, int size) {
    return size < PREFIX_BYTES
        ? -1
        : PREFIX_BYTES + Integer.toUnsignedLong(ByteBuffer.wrap(start).getInt(1));
  }

  /** The gateway's sentences are ASCII without a percent sign, so they need no encoding. */
  private static Response trailersOnly(GrpcStatus status, String message) {
    return new Response(
        200,
        typed().addInt(GrpcStatus.HEADER, status.code()).add("grpc-message", message),
        NO_BODY);
  }

  private static HttpHeaders typed() {
    return new DefaultHttpHeaders().add(CONTENT_TYPE, TYPE);
  }
}
