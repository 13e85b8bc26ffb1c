package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;

/**
 * The connections to one validator from one event loop. It finds each exchange a connection, as
 * {@link ConnectionRules} allows. It takes the place of Reactor Netty's HTTP client, whose pool is
 * shared between threads and cannot follow those rules.
 */
final class ConnectionPool implements ConnectionListener {
  private static final long SWEEP_NANOS = MILLISECONDS.toNanos(250);

  /** So many spares may go unused before a pool stops keeping one ready. */
  private static final int MOST_SPARES = 100;

  private static final long TOGETHER_NANOS = MICROSECONDS.toNanos(200);
  private static final int MOST_TOGETHER = 8;

  private record Resting(Connection connection, long until) {}

  private final Consumer<ConnectionPool> dialer;
  private final ConnectionRules rules;
  private final FaultLog faults;
  private final Scheduler loop;
  private final Disposable sweeper;

  /** The connections that may take more checks. The others close when their last call ends. */
  private final Set<Connection> current = new HashSet<>();

  /**
   * Those with room, next one last. An HTTP/1.1 connection returns to that end, so that spare ones
   * go idle and close. An HTTP/2 connection moves to the other end, so that they take turns.
   */
  private final ArrayDeque<Connection> ready = new ArrayDeque<>();

  private final ArrayDeque<Resting> resting = new ArrayDeque<>();

  /** The permits and the breaker's few probes bound these, and with them the connections. */
  private final ArrayDeque<Exchange> waiting = new ArrayDeque<>();

  /** How many exchanges a new connection is expected to take at once. */
  private int expectedRoom;

  private long startedAt;
  private int opening;
  private int underWay;
  private int sparesLeft;
  private boolean retired;

  /** Holds back spreading until the next sweep. */
  private boolean lastOpenFailed;

  /**
   * @param dialer opens one connection, as {@link Dialer#open} does
   */
  ConnectionPool(
      Consumer<ConnectionPool> dialer,
      ConnectionRules rules,
      FaultLog faults,
      Scheduler loop,
      boolean expectHttp2) {
    this.dialer = dialer;
    this.rules = rules;
    this.faults = faults;
    this.loop = loop;
    this.expectedRoom = expectHttp2 ? Integer.MAX_VALUE : 1;

    this.sweeper = loop.schedulePeriodically(this::sweep, SWEEP_NANOS, SWEEP_NANOS, NANOSECONDS);
  }

  @Override
  public ServerHabits habits() {
    return rules;
  }

  void send(Exchange exchange) {
    waiting.addLast(exchange);
    dispatch(rules.now());
  }

  /** Nobody wants the answer any more. */
  void cancel(Exchange exchange) {
    Connection connection = exchange.connection;
    if (connection == null) {
      waiting.remove(exchange);
    } else {
      connection.abandon(exchange);
    }
  }

  private void dispatch(long now) {
    while (!waiting.isEmpty()) {
      Connection connection = take(now);
      if (connection == null) {
        openForWaiting();
        return;
      }
      start(connection, now);
    }
  }

  private @Nullable Connection take(long now) {
    // With nothing under way, there is no other connection to be fair to.
    while (!resting.isEmpty() && (underWay == 0 || now - resting.getFirst().until() >= 0)) {
      ready.addFirst(resting.removeFirst().connection());
    }
    for (Connection next = ready.pollLast(); next != null; next = ready.pollLast()) {
      if (keeps(next, now) && next.hasRoom()) {
        return next;
      }
    }
    return null;
  }

  /** Gives the longest-waiting exchange to a connection that is not among the ready ones. */
  private void start(Connection connection, long now) {
    underWay++;
    waiting.removeFirst().sendOn(connection, rules.excusedWaitNanos());
    if (connection.isMultiplexed() && keeps(connection, now)) {
      // Calls that come close together stay on one connection, to leave in one write.
      boolean together =
          now - startedAt < TOGETHER_NANOS && connection.history().calls % MOST_TOGETHER != 0;
      startedAt = now;
      if (together) {
        ready.addLast(connection);
      } else {
        offerMultiplexed(connection);
      }
      if (opening == 0 && !lastOpenFailed && rules.wantsSpreading(current.size(), underWay)) {
        open();
      }
    }
  }

  private void offerMultiplexed(Connection connection) {
    if (connection.hasRoom() && !ready.contains(connection)) {
      ready.addFirst(connection);
    }
  }

  /** Whether the connection may take more checks. If not, it is closed once it has none. */
  private boolean keeps(Connection connection, long now) {
    ConnectionHistory history = connection.history();
    if (!history.retired
        && connection.isUsable()
        && !rules.retires(history, connection.isMultiplexed(), now)) {
      return true;
    }
    history.retired = true;
    if (current.remove(connection) && history.underWay == 0 && !connection.isUsable()) {
      rules.idle().noteClosedAfter(now - history.idleSince, now);
    }
    if (history.underWay == 0) {
      connection.close();
    }
    return false;
  }

  private long roomOfNewConnection() {
    return Math.min(expectedRoom, rules.callsPerConnection());
  }

  private void openForWaiting() {
    while (opening * roomOfNewConnection() < waiting.size() && opening < rules.maxOpening()) {
      open();
    }
  }

  private void open() {
    opening++;
    dialer.accept(this);
  }

  /** A connection may outlast the check that asked for it, and serve the next. */
  @Override
  public void opened(Connection connection, int room) {
    opening--;
    expectedRoom = Math.max(1, room);
    current.add(connection);

    long now = rules.now();
    if (!waiting.isEmpty() && connection.hasRoom()) {
      start(connection, now);
    } else {
      ready.addLast(connection);
    }
    dispatch(now);
    if (retired) {
      retireAll();
    }
  }

  /** Refuses the exchanges that the connection was to take. */
  @Override
  public void notOpened(Cause cause, @Nullable Throwable failure) {
    if (failure != null) {
      faults.notOpened(cause, failure);
    }
    opening--;
    lastOpenFailed = true;
    sparesLeft = 0;
    long share = Math.min(roomOfNewConnection(), waiting.size());
    // Taken out first: a refused check may come straight back as a resend.
    List<Exchange> failed = new ArrayList<>();
    while (failed.size() < share) {
      failed.add(waiting.removeFirst());
    }
    failed.forEach(exchange -> exchange.onRefused(Outcome.refusal(cause)));
    dispatch(rules.now());
  }

  @Override
  public void answered(Connection connection, Exchange exchange, HttpHeaders trailers) {
    long now = rules.now();
    // A server that closes each connection may serve one at a time, and a spare would block it.
    sparesLeft = connection.isUsable() ? MOST_SPARES : sparesLeft;
    connection.history().ended(exchange.isServerError(trailers), now);
    release(connection, exchange, connection.isMultiplexed() ? 0 : exchange.restNanos(), now);
  }

  @Override
  public void unanswered(Connection connection, Exchange exchange) {
    long now = rules.now();
    rules.idle().noteUnanswered(now);
    connection.history().ended(true, now);
    release(connection, exchange, 0, now);
  }

  @Override
  public void gainedRoom(Connection connection) {
    if (current.contains(connection)) {
      offerMultiplexed(connection);
      dispatchSoon();
    }
  }

  private void release(Connection connection, Exchange exchange, long restNanos, long now) {
    exchange.connection = null;
    underWay--;
    if (!keeps(connection, now)) {
      return;
    }
    if (connection.isMultiplexed()) {
      offerMultiplexed(connection);
    } else if (restNanos > 0) {
      resting.addLast(new Resting(connection, now + restNanos));
    } else {
      ready.addLast(connection);
    }
    dispatchSoon();
  }

  /** Not at once: the connection is in the middle of a read, which may yet end it. */
  private void dispatchSoon() {
    if (!waiting.isEmpty()) {
      loop.schedule(() -> dispatch(rules.now()));
    }
  }

  private void sweep() {
    lastOpenFailed = false;
    long now = rules.now();
    List.copyOf(current).forEach(connection -> keeps(connection, now));
    ready.removeIf(connection -> !current.contains(connection));
    resting.removeIf(rest -> !current.contains(rest.connection()));
    // A rare check would otherwise spend much of its time on a handshake or a long way.
    long soon = now + SWEEP_NANOS + rules.excusedWaitNanos();
    if (opening == 0
        && sparesLeft > 0
        && rules.isWorthASpare()
        && current.stream()
            .allMatch(each -> rules.isTooOld(each.history(), each.isMultiplexed(), soon))) {
      sparesLeft--;
      open();
    }
  }

  /** From any thread. Calls under way finish, and each connection then closes. */
  void retire() {
    sweeper.dispose();
    loop.schedule(this::retireAll);
  }

  private void retireAll() {
    retired = true;

    List<Connection> all = List.copyOf(current);
    all.forEach(connection -> connection.history().retired = true);
    all.forEach(connection -> keeps(connection, rules.now()));
  }
}
