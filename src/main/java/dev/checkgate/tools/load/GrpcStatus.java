package dev.checkgate.tools.load;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The status codes of gRPC, in the order of their numbers. */
enum GrpcStatus {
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

  @SuppressWarnings("EnumOrdinal") // gRPC has fixed the order.
  private static final Map<String, GrpcStatus> BY_CODE =
      Stream.of(values())
          .collect(
              Collectors.toMap(status -> Integer.toString(status.ordinal()), status -> status));

  /** Any other code is {@link #UNKNOWN}, as it is to grpc-java. */
  static GrpcStatus of(String code) {
    return BY_CODE.getOrDefault(code, UNKNOWN);
  }
}
