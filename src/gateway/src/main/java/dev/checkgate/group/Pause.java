package dev.checkgate.group;

import static io.netty.handler.codec.http.HttpHeaderNames.RETRY_AFTER;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.check.Response;
import io.netty.handler.codec.DateFormatter;
import java.util.Date;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The time for which a validator has asked, in Retry-After, not to be called. Times are
 * nanoseconds.
 */
final class Pause {
  private record Asked(long at, long length) {
    long left(long now, long most) {
      return length == 0 ? 0 : Math.max(0, Math.min(length, most) - (now - at));
    }
  }

  private final AtomicReference<Asked> asked = new AtomicReference<>(new Asked(0, 0));

  /** The answers to calls that were under way can make a pause longer, but not shorter. */
  void heed(Response answer, long now, long most) {
    var fresh =
        new Asked(
            now, MILLISECONDS.toNanos(millisIn(answer.headers().get(RETRY_AFTER, "").strip())));
    asked.updateAndGet(
        earlier -> earlier.left(now, most) < fresh.left(now, most) ? fresh : earlier);
  }

  /**
   * @param most the operator's bound, which a reload may have changed since
   */
  long left(long now, long most) {
    return Objects.requireNonNull(asked.get()).left(now, most);
  }

  @SuppressWarnings("JavaUtilDate") // Netty's parser knows all three of HTTP's date formats.
  private static long millisIn(String value) {
    if (value.matches("\\d+(\\.\\d+)?")) {
      return (long) (1000 * Double.parseDouble(value));
    }
    Date until = DateFormatter.parseHttpDate(value);
    return until == null ? 0 : Math.max(0, until.getTime() - System.currentTimeMillis());
  }
}
