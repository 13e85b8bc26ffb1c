package dev.checkgate.protocol;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.stream.Stream;

/** The headers that differ from call to call, and are no part of the question that a check asks. */
public final class PerCallHeaders {
  /** Used as a set. */
  private static final HttpHeaders NAMES = new DefaultHttpHeaders();

  static {
    Stream.of("x-request-id", "traceparent", "tracestate", "b3")
        .forEach(name -> NAMES.add(name, ""));
    Stream.of("traceid", "spanid", "parentspanid", "sampled", "flags")
        .forEach(part -> NAMES.add("x-b3-" + part, ""));
    DeadlineHeaders.NAMES.forEach(name -> NAMES.add(name, ""));
  }

  private PerCallHeaders() {}

  /** Whether it is the request id, a deadline or trace context. */
  public static boolean include(CharSequence name) {
    return NAMES.contains(name);
  }
}
