package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Every rule about the connections to one validator: when one takes no more checks, how many to
 * open, and what the validator has shown that it tolerates. The event loops share it.
 *
 * <p>One address may be a Kubernetes Service or a TCP balancer, with another instance behind each
 * connection. So checks are spread over connections, and one that keeps failing is replaced.
 */
final class ConnectionRules {
  private static final Logger log = LoggerFactory.getLogger(ConnectionRules.class);
  private static final Pattern KEEP_ALIVE_TIMEOUT =
      Pattern.compile("(?i)\\btimeout\\s*=\\s*\"?(\\d{1,6})");

  /**
   * Servers drop an HTTP/2 connection, with every check on it, after so many resets: Netty at 200.
   */
  private static final int MOST_CANCELS = 100;

  /** A connection on which calls have only been cancelled for this long may be dead. */
  private static final long LONGEST_SILENCE = MILLISECONDS.toNanos(500);

  private static final int FAILURES_IN_A_ROW = 3;

  /** The errors may follow the checks and not the connection, so replacements are paced. */
  private static final long BETWEEN_REPLACEMENTS = MILLISECONDS.toNanos(100);

  /** Under load, HTTP/2 calls are spread over about this many connections from all loops. */
  private static final int SPREAD = 32;

  private static final int CALLS_BEFORE_SPREADING = 4;

  /** A connection that ends this soon after a reset was probably ended for it. */
  private static final long REACTION_TIME = MILLISECONDS.toNanos(200);

  /** It may have been chance, so resets are tried again after this long. */
  private static final long WITHOUT_RESETS = MINUTES.toNanos(10);

  /** Few servers close an idle connection sooner. */
  private static final long USUAL_IDLE = SECONDS.toNanos(1);

  // A validator is far away if so many connections were all slower to open.
  private static final int CONNECTS_TO_JUDGE = 3;
  private static final long FAR = MILLISECONDS.toNanos(10);

  /** From all loops. Many more would use up the ports. */
  private static final int SPARES_A_SECOND = 200;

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

  private final String validator;
  private final LongSupplier clock;
  private final Supplier<WebClientTransport.Options> options;
  private final int loops;
  private final IdleTolerance tolerance = new IdleTolerance();
  private final AtomicInteger slowConnects = new AtomicInteger();

  private final AtomicLong replacedAt;
  private volatile KeepAlive keepAlive;
  private volatile int callsPerConnection = Integer.MAX_VALUE;
  private volatile boolean near;
  private volatile boolean keepsConnections;
  private volatile long unansweredAt;
  private volatile long unansweredAfterRestAt;
  private volatile long resetsAllowedFrom;

  ConnectionRules(
      String validator,
      Supplier<WebClientTransport.Options> options,
      int loops,
      LongSupplier nanoClock) {
    this.validator = validator;
    this.clock = nanoClock;
    this.options = options;
    this.loops = loops;

    this.keepAlive = new KeepAlive(null, false, -1);
    this.unansweredAt = nanoClock.getAsLong();
    this.unansweredAfterRestAt = unansweredAt;
    this.resetsAllowedFrom = unansweredAt;
    this.replacedAt = new AtomicLong(unansweredAt - BETWEEN_REPLACEMENTS);
  }

  long now() {
    return clock.getAsLong();
  }

  /** Whether a connection is to take no more checks. */
  boolean retires(ConnectionHistory connection, boolean multiplexed, long now) {
    return expires(connection, multiplexed, now)
        || connection.cancels >= MOST_CANCELS
        || (connection.cancelsSinceAnswer >= FAILURES_IN_A_ROW
            && connection.lastCancelAt - connection.silentSince >= LONGEST_SILENCE)
        || (connection.serverErrorsInARow >= FAILURES_IN_A_ROW && mayReplace(now));
  }

  /** Whether it will be too old, or too long idle, at that time. */
  boolean expires(ConnectionHistory connection, boolean multiplexed, long time) {
    return connection.calls >= callsPerConnection()
        || time - connection.openedAt
            > options.get().maxLife().toNanos() * (1 + connection.lifeJitter) / 2
        || (connection.underWay == 0
            && time - connection.idleSince > idleNanos(connection, multiplexed));
  }

  /**
   * A check must not cross the validator's close on the wire. And a host can vanish without closing
   * anything, so a connection that has been idle since a call went unanswered gets no allowance.
   */
  private long idleNanos(ConnectionHistory connection, boolean multiplexed) {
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
    return idleNanos(new ConnectionHistory(now), false);
  }

  /**
   * Whether connections are opened ahead of need. A server that closes each one may be serving one
   * at a time, and a spare would block it.
   */
  boolean keepsSpares() {
    boolean costly =
        options.get().tls() != null || (!near && slowConnects.get() >= CONNECTS_TO_JUDGE);
    return costly && keepsConnections && callsPerConnection() > 1;
  }

  long mostSparesIn(long nanos) {
    return Math.max(1, SPARES_A_SECOND * nanos / SECONDS.toNanos(1) / loops);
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
    if (connection.isUsable()) {
      tolerance.stillOpen(connection.history(), now);
    } else if (idle > USUAL_IDLE) {
      tolerance.closedAfter(idle, now);
    }
  }

  private boolean mayReplace(long now) {
    long last = replacedAt.get();
    return now - last >= BETWEEN_REPLACEMENTS && replacedAt.compareAndSet(last, now);
  }

  int callsPerConnection() {
    return Duration.ZERO.equals(options.get().idleTimeout()) ? 1 : callsPerConnection;
  }

  /** An attempt to connect can outlast the permit of the check that asked for it. */
  int maxOpening() {
    return 2 * options.get().maxConcurrent();
  }

  /** Whether one loop should open another HTTP/2 connection, though those it has have room. */
  boolean wantsSpreading(int connections, int callsUnderWay) {
    return connections < Math.max(4, SPREAD / loops)
        && callsUnderWay >= CALLS_BEFORE_SPREADING * connections;
  }

  /**
   * How long an HTTP/1.1 connection rests after an answer. One that answers at once would otherwise
   * always be the free one, and its instance would draw most of the checks.
   */
  long restNanos(long latency, double meanLatency) {
    return latency < meanLatency / 2 ? (long) meanLatency - latency : 0;
  }

  /** Whether an unwanted HTTP/2 stream may be reset, rather than left to finish. */
  boolean allowsResets() {
    return now() - resetsAllowedFrom >= 0;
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

  /**
   * A validator that ends each connection after so many streams would turn most of a burst away
   * again and again. So the next connections get only as many as this one took.
   */
  void noteGoAwayAfter(int streams) {
    callsPerConnection = streams;
  }

  /** A connection that took that many without a GOAWAY shows that it was a restart, and no rule. */
  void noteClosedWithoutGoAway(ConnectionHistory connection) {
    if (connection.calls >= callsPerConnection) {
      callsPerConnection = Integer.MAX_VALUE;
    }
  }

  /** Some servers, such as Helidon 4, drop the whole connection when one stream is reset. */
  void noteDroppedAfterReset(long resetAt) {
    long now = now();
    if (now - resetAt < REACTION_TIME && allowsResets()) {
      resetsAllowedFrom = now + WITHOUT_RESETS;
      log.info(
          "Validator {} closed a connection just after a stream was reset. For ten minutes, unwanted calls are left to finish.",
          validator);
    }
  }
}
