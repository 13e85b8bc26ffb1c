package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rules about the connections to one validator: when one takes no more checks, how many to
 * open, and what the validator has shown that it tolerates. The event loops share it.
 *
 * <p>One address may be a Kubernetes Service or a TCP balancer, with another instance behind each
 * connection. So checks are spread over connections, and one that keeps failing is replaced.
 */
final class ConnectionRules implements ServerHabits {
  private static final Logger log = LoggerFactory.getLogger(ConnectionRules.class);

  /**
   * Servers drop an HTTP/2 connection, with every check on it, after so many resets: Netty at 200.
   */
  private static final int MOST_RESETS = 100;

  /** So many mean that the instance behind a connection may be failing, or the connection dead. */
  private static final int FAILURES_IN_A_ROW = 3;

  /** A validator is far away if no connection opens sooner. */
  private static final long FAR = MILLISECONDS.toNanos(10);

  /** The errors may follow the checks and not the connection, so replacements are paced. */
  private static final long BETWEEN_REPLACEMENTS = MILLISECONDS.toNanos(100);

  /** Under load, HTTP/2 calls are spread over about this many connections from all loops. */
  private static final int SPREAD = 32;

  private static final int CALLS_BEFORE_SPREADING = 4;

  /** A connection that ends this soon after a reset was probably ended for it. */
  private static final long REACTION_TIME = MILLISECONDS.toNanos(200);

  /** A crash also ends connections just after resets, but all at one time. */
  private static final int DROPS_TO_JUDGE = 3;

  /** How long a drop counts, and how long resets then stay off. */
  private static final long DROP_MEMORY = MINUTES.toNanos(10);

  private final String validator;
  private final LongSupplier clock;
  private final Supplier<WebClientTransport.Options> options;
  private final int loops;
  private final IdleRules idle;
  private final AtomicLong replacedAt;
  private final AtomicLong quickestSetUp = new AtomicLong(Long.MAX_VALUE / 2);
  private volatile int callsPerConnection = Integer.MAX_VALUE;
  private volatile int lastGoAwayAfter;
  private volatile long resetsAllowedFrom;
  private int drops;
  private long droppedAt;

  ConnectionRules(
      String validator,
      Supplier<WebClientTransport.Options> options,
      int loops,
      LongSupplier nanoClock) {
    this.validator = validator;
    this.clock = nanoClock;
    this.options = options;
    this.loops = loops;

    this.resetsAllowedFrom = now();
    this.droppedAt = now() - DROP_MEMORY;
    this.idle = new IdleRules(now());
    this.replacedAt = new AtomicLong(now() - BETWEEN_REPLACEMENTS);
  }

  long now() {
    return clock.getAsLong();
  }

  /** Whether a connection is to take no more checks. */
  boolean retires(ConnectionHistory connection, boolean multiplexed, long now) {
    return connection.calls >= callsPerConnection()
        || isTooOld(connection, multiplexed, now)
        || connection.resets >= MOST_RESETS
        || (connection.failuresInARow >= FAILURES_IN_A_ROW && mayReplace(now));
  }

  /** Whether by this time it will have been open, or idle, for too long. */
  boolean isTooOld(ConnectionHistory connection, boolean multiplexed, long at) {
    WebClientTransport.Options given = options.get();
    return at - connection.openedAt > given.maxLife().toNanos() * (1 + connection.lifeJitter) / 2
        || (connection.underWay == 0
            && at - connection.idleSince
                > idle.allowedNanos(connection, multiplexed, given.idleTimeout(), isCostly(), at));
  }

  /** Whether a new connection costs a check much of its time. */
  private boolean isCostly() {
    return options.get().tls() != null || quickestSetUp.get() >= FAR;
  }

  /** Whether a connection should be opened ahead of need. */
  boolean isWorthASpare() {
    return isCostly() && callsPerConnection() > 1;
  }

  IdleRules idle() {
    return idle;
  }

  @Override
  public void noteHttp1Answer(HttpHeaders head) {
    idle.noteAnswer(head);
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

  /** Notes how long a connection took until it could carry a check. */
  @Override
  public void noteSetUp(long nanos) {
    quickestSetUp.accumulateAndGet(nanos, Math::min);
  }

  /**
   * The wait for a connection that distance and handshakes explain. Any more may be a queue at a
   * validator that accepts only when it has a free worker.
   */
  long excusedWaitNanos() {
    return 2 * quickestSetUp.get();
  }

  /** Whether one loop should open another HTTP/2 connection, though those it has have room. */
  boolean wantsSpreading(int connections, int callsUnderWay) {
    return connections < Math.max(4, SPREAD / loops)
        && callsUnderWay >= CALLS_BEFORE_SPREADING * connections;
  }

  /** Whether an unwanted HTTP/2 stream may be reset, rather than left to finish. */
  @Override
  public boolean allowsResets() {
    return now() - resetsAllowedFrom >= 0;
  }

  /**
   * A validator that ends each connection after so many streams would turn most of a burst away
   * again and again. So once two in a row have taken the same number, the next get no more.
   */
  @Override
  public void noteGoAwayAfter(int streams) {
    callsPerConnection = streams == lastGoAwayAfter ? streams : Integer.MAX_VALUE;
    lastGoAwayAfter = streams;
  }

  /**
   * A connection that took that many without a GOAWAY shows that the validator has no such rule.
   */
  @Override
  public void noteClosedWithoutGoAway(ConnectionHistory connection) {
    if (connection.calls >= callsPerConnection) {
      callsPerConnection = Integer.MAX_VALUE;
    }
  }

  /** Some servers, such as Helidon 4, drop the whole connection when one stream is reset. */
  @Override
  public synchronized void noteDroppedAfterReset(long resetAt) {
    long now = now();
    if (now - resetAt >= REACTION_TIME || resetAt - droppedAt < REACTION_TIME) {
      return;
    }
    drops = now - droppedAt < DROP_MEMORY ? drops + 1 : 1;
    droppedAt = now;
    if (drops == DROPS_TO_JUDGE) {
      resetsAllowedFrom = now + DROP_MEMORY;
      log.info(
          "Validator {} keeps closing connections just after a stream is reset. For ten minutes, unwanted calls are left to finish.",
          validator);
    }
  }
}
