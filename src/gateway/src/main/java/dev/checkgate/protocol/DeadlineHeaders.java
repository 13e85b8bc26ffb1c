package dev.checkgate.protocol;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The headers in which a caller says how long it waits, and a validator is told what is left. */
public final class DeadlineHeaders {
  private static final AsciiString OURS = AsciiString.cached("x-timeout-ms");
  private static final AsciiString ENVOY = AsciiString.cached("x-envoy-expected-rq-timeout-ms");
  private static final AsciiString GRPC = AsciiString.cached("grpc-timeout");
  static final List<AsciiString> NAMES = List.of(OURS, ENVOY, GRPC);
  private static final List<AsciiString> IN_MILLIS = List.of(OURS, ENVOY);
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+(\\.\\d*)?");
  private static final Pattern GRPC_TIME = Pattern.compile("(\\d{1,8})([numSMH])");
  private static final List<TimeUnit> GRPC_UNITS =
      List.of(
          TimeUnit.NANOSECONDS,
          TimeUnit.MICROSECONDS,
          TimeUnit.MILLISECONDS,
          TimeUnit.SECONDS,
          TimeUnit.MINUTES,
          TimeUnit.HOURS);

  private DeadlineHeaders() {}

  /** The shortest time that the headers allow, or -1 if one of milliseconds is not a number. */
  public static long allowedNanos(HttpHeaders headers) {
    long limit = grpcNanos(headers.get(GRPC));
    for (AsciiString name : IN_MILLIS) {
      for (var values = headers.valueStringIterator(name); values.hasNext(); ) {
        for (String value : values.next().split(",", -1)) {
          if (!NUMBER.matcher(value.strip()).matches()) {
            return -1;
          }
          long millis = (long) Math.max(0, Double.parseDouble(value));
          // To Envoy, zero means no timeout.
          if (millis > 0 || !name.equals(ENVOY)) {
            limit = Math.min(limit, TimeUnit.MILLISECONDS.toNanos(millis));
          }
        }
      }
    }
    return limit;
  }

  private static long grpcNanos(@Nullable String value) {
    Matcher time = value == null ? null : GRPC_TIME.matcher(value);
    return time == null || !time.matches()
        ? Long.MAX_VALUE
        : GRPC_UNITS.get("numSMH".indexOf(time.group(2))).toNanos(Long.parseLong(time.group(1)));
  }

  /** Sets X-Timeout-Ms, and the other two if the caller sent them or, for gRPC, the call is one. */
  public static void setRemaining(HttpHeaders headers, long nanos, boolean grpc) {
    int millis = (int) Math.max(1, TimeUnit.NANOSECONDS.toMillis(nanos));
    headers.setInt(OURS, millis);
    if (headers.contains(ENVOY)) {
      headers.setInt(ENVOY, millis);
    }
    if (grpc || headers.contains(GRPC)) {
      headers.set(GRPC, millis + "m");
    }
  }
}
