package dev.checkgate.protocol;

import dev.checkgate.core.Health;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The status codes of gRPC, in the order of their numbers. */
public enum GrpcStatus {
  OK,
  CANCELLED,
  UNKNOWN,
  INVALID_ARGUMENT,
  DEADLINE_EXCEEDED,
  NOT_FOUND,
  ALREADY_EXISTS,
  PERMISSION_DENIED,
  RESOURCE_EXHAUSTED,
  FAILED_PRECONDITION,
  ABORTED,
  OUT_OF_RANGE,
  UNIMPLEMENTED,
  INTERNAL,
  UNAVAILABLE,
  DATA_LOSS,
  UNAUTHENTICATED;

  static final AsciiString HEADER = AsciiString.cached("grpc-status");

  private static final Map<String, GrpcStatus> BY_CODE =
      Stream.of(values())
          .collect(Collectors.toMap(status -> Integer.toString(status.code()), status -> status));

  /** Any other code is {@link #UNKNOWN}, as it is to grpc-java. */
  public static GrpcStatus of(String code) {
    return BY_CODE.getOrDefault(code, UNKNOWN);
  }

  /** The status in the trailers, or in the head of a trailers-only answer. */
  public static GrpcStatus in(HttpHeaders headers, HttpHeaders trailers) {
    return of((trailers.isEmpty() ? headers : trailers).get(HEADER, ""));
  }

  @SuppressWarnings("EnumOrdinal") // gRPC has fixed the order.
  public int code() {
    return ordinal();
  }

  public Health health() {
    return switch (this) {
      case RESOURCE_EXHAUSTED, UNAVAILABLE -> Health.OVERLOADED;
      case DEADLINE_EXCEEDED -> Health.TIMED_OUT;
      case UNKNOWN, INTERNAL, DATA_LOSS -> Health.FAILED;
      default -> Health.HEALTHY;
    };
  }

  /** Whether it corresponds to HTTP's 5xx, and so may point at one broken instance. */
  public boolean isServerError() {
    return this == UNAVAILABLE || health() == Health.FAILED;
  }
}
