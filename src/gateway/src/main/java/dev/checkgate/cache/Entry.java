package dev.checkgate.cache;

import static io.netty.handler.codec.http.HttpHeaderNames.AGE;
import static io.netty.handler.codec.http.HttpHeaderNames.CACHE_CONTROL;
import static io.netty.handler.codec.http.HttpHeaderNames.SET_COOKIE;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.io.HeaderSizes;
import dev.checkgate.protocol.Grpc;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the validator last said to one question, and what may be done with that. Times are
 * nanoseconds after the start of its call.
 *
 * @param answer null if it may not be kept. The entry then only replaces an older verdict.
 * @param shared whether checks that waited for the call may have its answer
 */
record Entry(
    long calledAt,
    Outcome.@Nullable Answered answer,
    boolean shared,
    long freshFor,
    long usableFor) {
  /** The key, this record, the answer's objects and Caffeine's node. */
  private static final int OVERHEAD_BYTES = 600;

  /** For so long, checks do not wait for a call whose answer they could not have. */
  private static final long UNSHARED_NANOS = MINUTES.toNanos(1);

  static Entry of(Outcome.Answered answer, long calledAt, long ttl, long staleIfError) {
    Response response = answer.response();
    if (!valuesOf(SET_COOKIE, response).isEmpty()) {
      return unshared(calledAt);
    }
    long fresh = ttl;
    long stale = staleIfError;
    long aged = nanosIn(response.headers().get(AGE, ""));
    for (String line : valuesOf(CACHE_CONTROL, response)) {
      for (String directive : line.toLowerCase(Locale.ROOT).split(",", -1)) {
        String[] parts = directive.split("=", 2);
        switch (parts[0].strip()) {
          case "no-store", "no-cache" -> {
            return unshared(calledAt);
          }
          case "max-age", "s-maxage" ->
              fresh = Math.min(fresh, Math.max(0, nanosIn(parts[parts.length - 1]) - aged));
          case "must-revalidate", "proxy-revalidate" -> stale = 0;
          default -> {}
        }
      }
    }
    boolean kept = isVerdict(Grpc.INSTANCE.statusOf(response)) && fresh + stale > 0;
    return new Entry(calledAt, kept ? answer : null, true, fresh, fresh + stale);
  }

  private static Entry unshared(long calledAt) {
    return new Entry(calledAt, null, false, 0, UNSHARED_NANOS);
  }

  private static List<String> valuesOf(CharSequence name, Response response) {
    HttpHeaders trailers = response.trailers();
    List<String> values = response.headers().getAll(name);
    return trailers.contains(name)
        ? Stream.concat(values.stream(), trailers.getAll(name).stream()).toList()
        : values;
  }

  /** By RFC 9111, a malformed age is none. */
  private static long nanosIn(String seconds) {
    String digits = seconds.strip().replace("\"", "");
    return digits.matches("\\d+") ? SECONDS.toNanos((long) Double.parseDouble(digits)) : 0;
  }

  private static boolean isVerdict(int status) {
    return status / 100 == 2 || status == 401 || status == 403;
  }

  long age(long now) {
    return Math.max(0, now - calledAt);
  }

  Outcome.@Nullable Answered fresh(long now) {
    return age(now) < freshFor ? answer : null;
  }

  Outcome.@Nullable Answered usable(long now) {
    return age(now) < usableFor ? answer : null;
  }

  int bytes() {
    if (answer == null) {
      return OVERHEAD_BYTES;
    }
    Response response = answer.response();
    return OVERHEAD_BYTES
        + response.body().length
        + HeaderSizes.onTheHeap(response.headers())
        + HeaderSizes.onTheHeap(response.trailers());
  }
}
