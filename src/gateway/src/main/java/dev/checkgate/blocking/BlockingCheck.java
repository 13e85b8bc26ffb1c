package dev.checkgate.blocking;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A check that only exists as blocking code, such as JDBC or a vendor's SDK. An implementation has
 * a public constructor without arguments and is listed in its jar's {@code
 * META-INF/services/dev.checkgate.blocking.BlockingCheck}. One instance serves many threads. If it
 * is {@link AutoCloseable}, it is closed at shutdown.
 */
@FunctionalInterface
public interface BlockingCheck {

  /**
   * Answers the check, or returns empty to let it go on. The thread is interrupted at the deadline
   * and when the caller leaves.
   *
   * @throws Exception to fail closed: the caller gets a 500 and no validator is asked
   */
  Optional<Answer> check(Request request) throws Exception;

  /**
   * What the caller sent.
   *
   * @param method such as {@code POST}
   * @param path the whole path, with the route's prefix, and still encoded
   * @param query the query string, still encoded
   * @param headers the end-to-end headers; names match in any case
   * @param remaining the time until the deadline
   */
  record Request(
      String requestId,
      String method,
      String path,
      @Nullable String query,
      Map<String, List<String>> headers,
      byte[] body,
      Duration remaining) {}

  /** What the caller is to get. */
  record Answer(int status, String contentType, byte[] body) {
    public Answer {
      if (status < 200 || status > 599) {
        throw new IllegalArgumentException("The status must be from 200 to 599, not " + status);
      }
    }

    public static Answer json(int status, String json) {
      return new Answer(status, "application/json", json.getBytes(UTF_8));
    }
  }
}
