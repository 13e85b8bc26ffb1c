package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How long a connection to one validator may be idle and still take a check, which must not cross
 * the validator's close on the wire. The event loops share it.
 */
final class IdleRules {
  private static final Pattern KEEP_ALIVE_TIMEOUT =
      Pattern.compile("(?i)\\btimeout\\s*=\\s*\"?(\\d{1,6})");

  /** Few servers close an idle connection sooner. */
  private static final long USUAL_IDLE = SECONDS.toNanos(1);

  /** For connections that are costly to replace, unless the validator closes them sooner. */
  private static final long LONG_IDLE = SECONDS.toNanos(30);

  private static final long CLOSES_COUNT = MINUTES.toNanos(10);

  /**
   * What the validator has said about idle connections.
   *
   * @param ownWord whether it is the validator's own, and not passed on by a proxy
   * @param safeNanos the idle time that it makes safe, or -1 if it names none
   */
  private record KeepAlive(@Nullable String header, boolean ownWord, long safeNanos) {}

  /** How long the last two connections that the validator closed had been idle. */
  private record Closes(long lastNanos, long beforeNanos, long at) {}

  private volatile KeepAlive keepAlive = new KeepAlive(null, false, -1);
  private volatile Closes closes;
  private volatile long unansweredAt;

  IdleRules(long now) {
    closes = new Closes(Long.MAX_VALUE, Long.MAX_VALUE, now);
    unansweredAt = now - 1;
  }

  /**
   * @param given the operator's idle timeout
   */
  long allowedNanos(
      ConnectionHistory connection,
      boolean multiplexed,
      @Nullable Duration given,
      boolean costly,
      long now) {
    long usual = given == null ? USUAL_IDLE : given.toNanos();
    KeepAlive said = keepAlive;
    long allowed = given == null && costly ? shownNanos(now) : usual;
    if (said.safeNanos() >= 0) {
      // What is said of idle connections does not hold for the wait for a first request.
      boolean binding = said.ownWord() && !multiplexed && connection.calls > 0;
      allowed = binding ? said.safeNanos() : Math.min(allowed, said.safeNanos());
    }
    // A host can vanish without closing anything, so a lost call discredits those that lay idle.
    return connection.idleSince - unansweredAt > 0 ? allowed : Math.min(usual, allowed);
  }

  /** Half of the time seen, because some servers look for idle connections only now and then. */
  private long shownNanos(long now) {
    Closes seen = closes;
    long half = Math.max(seen.lastNanos(), seen.beforeNanos()) / 2;
    return now - seen.at() > CLOSES_COUNT
        ? LONG_IDLE
        : Math.max(USUAL_IDLE, Math.min(LONG_IDLE, half));
  }

  void noteClosedAfter(long idleNanos, long now) {
    // Any sooner, it was closed with its last answer.
    if (idleNanos > USUAL_IDLE) {
      closes = new Closes(idleNanos, closes.lastNanos(), now);
    }
  }

  void noteUnanswered(long now) {
    unansweredAt = now;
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
}
