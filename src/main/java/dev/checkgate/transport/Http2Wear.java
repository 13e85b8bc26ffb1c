package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The signs that an HTTP/2 connection should take no more checks. Unlike an HTTP/1.1 connection, it
 * outlives the checks that fail on it. Written on the connection's loop only.
 */
final class Http2Wear {
  /**
   * Servers drop a connection, with every check on it, after so many resets: Netty's after 200.
   * Each timeout and each caller who leaves is one.
   */
  private static final int MAX_CANCELS = 100;

  private static final long MAX_SILENCE_NANOS = Duration.ofMillis(500).toNanos();
  private static final AttributeKey<Http2Wear> KEY = AttributeKey.valueOf("checkgate.wear");

  private boolean used;
  private volatile int streams;
  private int cancels;
  private int cancelsSinceAnswer;
  private long silentSince;
  private volatile boolean wornOut;

  /** Also closes the connection if it never becomes usable: the pool would wait on it for good. */
  static void watch(Channel connection, Duration setUpTime) {
    var wear = new Http2Wear();
    connection.attr(KEY).set(wear);
    Runnable closeIfUnused =
        () -> {
          if (!wear.used) {
            connection.close();
          }
        };
    connection.eventLoop().schedule(closeIfUnused, setUpTime.toNanos(), NANOSECONDS);
  }

  /** For a connection or one of its streams; null if it did not come from the HTTP/2 pool. */
  static @Nullable Http2Wear of(Channel channel) {
    return (channel.parent() == null ? channel : channel.parent()).attr(KEY).get();
  }

  void used() {
    used = true;
  }

  /** Counts one more stream, unless the connection has had as many as the validator takes. */
  boolean tryTake(int most) {
    int before = streams;
    if (before < most) {
      streams = before + 1;
    }
    return before < most;
  }

  int streams() {
    return streams;
  }

  void answered() {
    cancelsSinceAnswer = 0;
  }

  void cancelled(long now) {
    if (cancelsSinceAnswer++ == 0) {
      silentSince = now;
    }
    boolean silent = cancelsSinceAnswer >= 3 && now - silentSince >= MAX_SILENCE_NANOS;
    if (++cancels >= MAX_CANCELS || silent) {
      wornOut = true;
    }
  }

  boolean isWornOut() {
    return wornOut;
  }
}
