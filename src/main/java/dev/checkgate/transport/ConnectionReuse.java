package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http2.Http2FrameCodec;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import reactor.netty.Connection;
import reactor.netty.resources.ConnectionProvider.ConnectionMetadata;

/** Decides when a pooled connection to one validator takes no more checks. */
final class ConnectionReuse {
  /** Connections end, so that DNS changes are followed. */
  static final Duration MAX_LIFE = Duration.ofSeconds(60);

  private static final Pattern TIMEOUT = Pattern.compile("(?i)\\btimeout\\s*=\\s*\"?(\\d{1,6})");

  private record KeepAlive(@Nullable String header, boolean ownWord, long idleMillis) {}

  private final long configuredIdleMillis;
  private final long halfLifeMillis;
  private volatile KeepAlive keepAlive;
  private volatile int streamsPerConnection = Integer.MAX_VALUE;
  private volatile long unansweredAt = System.nanoTime();

  ConnectionReuse(Duration idleTimeout, Duration maxLife) {
    halfLifeMillis = maxLife.toMillis() / 2;
    configuredIdleMillis = idleTimeout.toMillis();
    keepAlive = new KeepAlive(null, false, configuredIdleMillis);
  }

  /**
   * Follows {@code Keep-Alive: timeout}, stopping short so as not to race the validator's close.
   */
  void learnFrom(HttpHeaders answer) {
    String header = answer.get("keep-alive");
    // HAProxy passes on its server's Keep-Alive, without the Connection header that goes with it.
    boolean ownWord = header != null && answer.containsValue("connection", "keep-alive", true);
    if (Objects.equals(header, keepAlive.header()) && ownWord == keepAlive.ownWord()) {
      return;
    }
    long idleMillis = configuredIdleMillis;
    Matcher timeout = TIMEOUT.matcher(String.valueOf(header));
    if (timeout.find()) {
      long announced = Long.parseLong(timeout.group(1)) * 1000;
      long allowed = Math.max(announced / 2, announced - 1000);
      idleMillis = ownWord ? allowed : Math.min(allowed, configuredIdleMillis);
    }
    keepAlive = new KeepAlive(header, ownWord, idleMillis);
  }

  /**
   * A host can vanish without closing its connections. Each would then cost a check, or a breaker's
   * trial, so one that has been idle since a call went unanswered gets no Keep-Alive allowance.
   */
  void noteUnanswered() {
    unansweredAt = System.nanoTime();
  }

  /**
   * A validator that ends each connection after so many streams would turn most of a burst away
   * again and again. So the next connections get only as many as this one took.
   */
  void noteGoAwayAfter(int streams) {
    streamsPerConnection = streams;
  }

  /** A connection that took that many without a GOAWAY shows it was a restart, and no rule. */
  void noteClosed(Channel connection) {
    Http2Wear wear = Http2Wear.of(connection);
    Http2FrameCodec codec = connection.pipeline().get(Http2FrameCodec.class);
    if (isFull(wear) && codec != null && !codec.connection().goAwayReceived()) {
      streamsPerConnection = Integer.MAX_VALUE;
    }
  }

  int streamsPerConnection() {
    return streamsPerConnection;
  }

  boolean retiresHttp1(Channel connection, long idleMillis, long ageMillis) {
    return idleMillis > keepAlive.idleMillis()
        || (idleMillis > configuredIdleMillis
            && idleMillis >= NANOSECONDS.toMillis(System.nanoTime() - unansweredAt))
        || isSpent(connection, ageMillis);
  }

  /** Idleness counts here too: a TCP proxy closes an idle connection without a GOAWAY. */
  boolean retiresHttp2(Connection connection, ConnectionMetadata age) {
    Http2Wear wear = Http2Wear.of(connection.channel());
    return (wear != null && wear.isWornOut())
        || isFull(wear)
        || !connection.isPersistent()
        || age.idleTime() > configuredIdleMillis
        || isSpent(connection.channel(), age.lifeTime());
  }

  private boolean isFull(@Nullable Http2Wear wear) {
    return wear != null && wear.streams() >= streamsPerConnection;
  }

  /** Lives vary from half the maximum, or a pool opened in one burst would end in one. */
  private boolean isSpent(Channel connection, long ageMillis) {
    return !connection.isActive()
        || ageMillis > halfLifeMillis + Math.floorMod(connection.hashCode(), halfLifeMillis);
  }
}
