package dev.checkgate.protocol;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;

import dev.checkgate.check.Call;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Protocol;
import dev.checkgate.check.Reason;
import dev.checkgate.check.Response;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.nio.ByteBuffer;

/**
 * Unary gRPC. Messages stay opaque: only their length prefix and {@code grpc-status} are read.
 * Refusals are trailers-only, because clients retry no other kind.
 */
public final class Grpc implements Protocol {
  public static final Protocol INSTANCE = new Grpc();

  /** A message starts with a flag for compression and four bytes of length. */
  public static final int PREFIX_BYTES = 5;

  public static final String TYPE = "application/grpc";

  private static final AsciiString STATUS = AsciiString.cached("grpc-status");
  private static final byte[] NO_BODY = new byte[0];

  private static final int OK = 0;
  private static final int UNKNOWN = 2;
  private static final int INVALID_ARGUMENT = 3;
  private static final int DEADLINE_EXCEEDED = 4;
  private static final int NOT_FOUND = 5;
  private static final int PERMISSION_DENIED = 7;
  private static final int RESOURCE_EXHAUSTED = 8;
  private static final int FAILED_PRECONDITION = 9;
  private static final int UNIMPLEMENTED = 12;
  private static final int INTERNAL = 13;
  private static final int UNAVAILABLE = 14;
  private static final int DATA_LOSS = 15;
  private static final int UNAUTHENTICATED = 16;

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

  /**
   * The status in the trailers, or in the head of a trailers-only answer. UNKNOWN if it has none.
   */
  public static int statusOf(HttpHeaders headers, HttpHeaders trailers) {
    return (trailers.isEmpty() ? headers : trailers).getInt(STATUS, UNKNOWN);
  }

  /** Whether a status corresponds to HTTP's 5xx, and so may point at one broken instance. */
  public static boolean isServerError(int status) {
    return status == UNAVAILABLE || healthOf(status) == Health.FAILED;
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
    return new Response(200, typed(), framedMessage, new DefaultHttpHeaders().addInt(STATUS, OK));
  }

  @Override
  public Health classify(Response answer) {
    // A proxy before the validator may say in plain HTTP that it is busy.
    return PlainHttp.INSTANCE.classify(answer) == Health.OVERLOADED
        ? Health.OVERLOADED
        : healthOf(statusOf(answer.headers(), answer.trailers()));
  }

  private static Health healthOf(int status) {
    return switch (status) {
      case RESOURCE_EXHAUSTED, UNAVAILABLE -> Health.OVERLOADED;
      case DEADLINE_EXCEEDED -> Health.TIMED_OUT;
      case UNKNOWN, INTERNAL, DATA_LOSS -> Health.FAILED;
      default -> Health.HEALTHY;
    };
  }

  @Override
  public Response render(Outcome.Refused refusal) {
    Reason reason = refusal.cause().reason();
    Response response = trailersOnly(statusFor(reason), reason.label() + ": " + refusal.detail());
    response
        .headers()
        .add(PlainHttp.PROXY_STATUS, PlainHttp.proxyStatus(reason))
        .add("checkgate-cause", refusal.cause().label());
    if (reason == Reason.OVERLOADED || reason == Reason.VALIDATOR_DOWN) {
      response.headers().add("grpc-retry-pushback-ms", "1000");
    }
    return response;
  }

  /** UNAVAILABLE invites a retry, so it is not given for a call that may have been processed. */
  private static int statusFor(Reason reason) {
    return switch (reason) {
      case OVERLOADED, VALIDATOR_DOWN, VALIDATOR_UNREACHABLE -> UNAVAILABLE;
      case VALIDATOR_BROKEN, CHECK_FAILED -> INTERNAL;
      case TIMEOUT, UPLOAD_TIMEOUT -> DEADLINE_EXCEEDED;
      case RATE_LIMITED, BODY_TOO_LARGE -> RESOURCE_EXHAUSTED;
      case NOT_FOUND, METHOD_NOT_ALLOWED -> UNIMPLEMENTED;
      case BAD_REQUEST -> INVALID_ARGUMENT;
    };
  }

  @Override
  public Response translate(Response plain) {
    if (plain.status() == 200 && isNamedIn(plain.headers())) {
      return ok(plain.body());
    }
    int status =
        switch (plain.status()) {
          case 400, 422 -> INVALID_ARGUMENT;
          case 401 -> UNAUTHENTICATED;
          case 403 -> PERMISSION_DENIED;
          case 404 -> NOT_FOUND;
          case 429 -> RESOURCE_EXHAUSTED;
          case 503 -> UNAVAILABLE;
          default -> plain.status() / 100 == 4 ? FAILED_PRECONDITION : INTERNAL;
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
  private static Response trailersOnly(int status, String message) {
    return new Response(200, typed().addInt(STATUS, status).add("grpc-message", message), NO_BODY);
  }

  private static HttpHeaders typed() {
    return new DefaultHttpHeaders().add(CONTENT_TYPE, TYPE);
  }
}
