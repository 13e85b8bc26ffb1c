package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How long a connection to one validator may be idle, and whether some are kept ready. It follows
 * the operator, the validator's word and what has been seen. The event loops share it.
 */
final class IdleRules {
  private static final Pattern KEEP_ALIVE_TIMEOUT =
      Pattern.compile("(?i)\\btimeout\\s*=\\s*\"?(\\d{1,6})");

  /** Few servers close an idle connection sooner. */
  private static final long USUAL_IDLE = SECONDS.toNanos(1);

  // A validator is far away if so many connections were all slower to open.
  private static final int CONNECTS_TO_JUDGE = 3;
  private static final long FAR = MILLISECONDS.toNanos(10);

  /**
   * What the validator has said about idle connections.
   *
   * @param ownWord whether it is the validator's own, and not passed on by a proxy
   * @param safeNanos the idle time that it makes safe, or -1 if it names none
   */
  private record KeepAlive(@Nullable String header, boolean ownWord, long safeNanos) {
    long idleNanos(long configured) {
      if (safeNanos < 0) {
        return configured;
      }
      return ownWord ? safeNanos : Math.min(safeNanos, configured);
    }
  }

  private final Supplier<WebClientTransport.Options> options;
  private final IdleTolerance tolerance = new IdleTolerance();
  private final AtomicInteger slowConnects = new AtomicInteger();
  private volatile KeepAlive keepAlive = new KeepAlive(null, false, -1);
  private volatile boolean near;
  private volatile boolean keepsConnections;
  private volatile long unansweredAt;
  private volatile long unansweredAfterRestAt;

  IdleRules(Supplier<WebClientTransport.Options> options, long now) {
    this.options = options;
    this.unansweredAt = now;
    this.unansweredAfterRestAt = now;
  }

  /**
   * A check must not cross the validator's close on the wire. And a host can vanish without closing
   * anything, so a connection that has been idle since a call went unanswered gets no allowance.
   */
  long allowedNanos(ConnectionHistory connection, boolean multiplexed) {
    Duration given = options.get().idleTimeout();
    boolean fresh = connection.idleSince - unansweredAfterRestAt > 0;
    long shown = Math.max(USUAL_IDLE, fresh ? tolerance.safeNanos(connection) : 0);
    if (given == null && keepAlive.safeNanos() < 0) {
      return keepsSpares() ? shown : USUAL_IDLE;
    }
    long configured = given == null ? USUAL_IDLE : given.toNanos();
    boolean trusted = !multiplexed && connection.idleSince - unansweredAt > 0;
    long announced = keepAlive.idleNanos(configured);
    long said = trusted ? announced : Math.min(configured, announced);
    // What is said of idle connections does not hold for the wait for a first request.
    return connection.calls == 0 ? Math.min(said, shown) : said;
  }

  /** How long a connection opened now could stay unused. */
  long spareNanos(long now) {
    return allowedNanos(new ConnectionHistory(now), false);
  }

  /**
   * Whether connections are opened ahead of need. A server that closes each one may be serving one
   * at a time, and a spare would block it.
   */
  boolean keepsSpares() {
    boolean costly =
        options.get().tls() != null || (!near && slowConnects.get() >= CONNECTS_TO_JUDGE);
    return costly && keepsConnections && !Duration.ZERO.equals(options.get().idleTimeout());
  }

  void noteConnected(long nanos) {
    if (nanos < FAR) {
      near = true;
    } else {
      slowConnects.updateAndGet(count -> Math.min(count + 1, CONNECTS_TO_JUDGE));
    }
  }

  /** Notes whether the validator has just shown that a connection outlasts one call. */
  void noteKeeps(boolean keeps) {
    if (keepsConnections != keeps) {
      keepsConnections = keeps;
    }
  }

  /** Notes whether a connection without calls is still open. */
  void noteIdle(Connection connection, long now) {
    long idle = now - connection.history().idleSince;
    if (idle <= USUAL_IDLE) {
      return;
    }
    if (connection.isUsable()) {
      tolerance.stillOpen(connection.history(), now);
    } else {
      tolerance.closedAfter(idle, now);
    }
  }

  /**
   * Follows {@code Keep-Alive: timeout}, stopping short so as not to race the validator's close.
   */
  void noteAnswer(HttpHeaders answer) {
    String header = answer.get("keep-alive");
    // HAProxy passes on its server's Keep-Alive, without the Connection header that goes with it.
    boolean ownWord = header != null && answer.containsValue("connection", "keep-alive", true);
    if (Objects.equals(header, keepAlive.header()) && ownWord == keepAlive.ownWord()) {
      return;
    }
    long safe = -1;
    Matcher timeout = KEEP_ALIVE_TIMEOUT.matcher(String.valueOf(header));
    if (timeout.find()) {
      long announced = SECONDS.toNanos(Long.parseLong(timeout.group(1)));
      safe = Math.max(announced / 2, announced - SECONDS.toNanos(1));
    }
    keepAlive = new KeepAlive(header, ownWord, safe);
  }

  void noteUnanswered(ConnectionHistory connection, long now) {
    unansweredAt = now;
    if (connection.restedNanos > USUAL_IDLE) {
      unansweredAfterRestAt = now;
      tolerance.closedAfter(connection.restedNanos, now);
    }
  }
}
