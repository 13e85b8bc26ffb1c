package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Cause;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpResponse;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * WebClient's connector for one validator on one event loop. It finds each exchange a connection,
 * as {@link ConnectionRules} allows. It takes the place of Reactor Netty's HTTP client, whose pool
 * is shared between threads and cannot follow those rules.
 */
final class ConnectionPool implements ClientHttpConnector {
  private static final double LATENCY_WEIGHT = 1.0 / 64;

  private record Resting(Connection connection, long until) {}

  private final Consumer<ConnectionPool> dialer;
  private final ConnectionRules rules;

  private final Spares spares;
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

  /** The bulkhead bounds these, and with them the connections. */
  private final ArrayDeque<ClientExchange> waiting = new ArrayDeque<>();

  /** How many exchanges a new connection is expected to take at once. */
  private int expectedRoom;

  private int opening;
  private int underWay;
  private double meanLatency;
  private boolean retired;

  /** Holds back spare connections until the next sweep. */
  private boolean lastOpenFailed;

  /**
   * @param dialer opens one connection, as {@link Dialer#open} does
   */
  ConnectionPool(
      Consumer<ConnectionPool> dialer, ConnectionRules rules, Scheduler loop, boolean expectHttp2) {
    this.dialer = dialer;
    this.rules = rules;
    this.loop = loop;
    this.expectedRoom = expectHttp2 ? Integer.MAX_VALUE : 1;
    this.spares = new Spares(rules);
    this.sweeper =
        loop.schedulePeriodically(this::sweep, Spares.SWEEP_NANOS, Spares.SWEEP_NANOS, NANOSECONDS);
  }

  ConnectionRules rules() {
    return rules;
  }

  @Override
  public Mono<ClientHttpResponse> connect(
      HttpMethod method, URI uri, Function<? super ClientHttpRequest, Mono<Void>> writer) {
    return Mono.create(
        sink -> {
          var exchange = new ClientExchange(method, uri, writer, sink);
          waiting.addLast(exchange);
          sink.onCancel(
              () -> {
                waiting.remove(exchange);
                exchange.cancel();
              });
          dispatch(rules.now());
        });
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
    spares.callBegan(++underWay);
    connection.history().began(now);
    waiting.removeFirst().startOn(connection, now, rules.excusedWaitNanos());
    if (connection.isMultiplexed() && keeps(connection, now)) {
      offerMultiplexed(connection);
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
    if (current.contains(connection)
        && connection.isUsable()
        && !rules.retires(history, connection.isMultiplexed(), now)) {
      return true;
    }
    if (current.remove(connection) && history.underWay == 0) {
      rules.idle().noteIdle(connection, now);
    }
    if (history.underWay == 0 && (retired || !spares.watch(connection))) {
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

  // What the dialer and the connections report.

  /** A connection may outlast the check that asked for it, and serve the next. */
  void opened(Connection connection, int room) {
    opening--;
    expectedRoom = Math.max(1, room);
    current.add(connection);
    if (connection.isMultiplexed()) {
      rules.idle().noteKeeps(true);
    }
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
  void notOpened(Cause cause) {
    opening--;
    lastOpenFailed = true;
    rules.idle().noteKeeps(false);
    long share = Math.min(roomOfNewConnection(), waiting.size());
    // Taken out first: a refused check may come straight back as a resend.
    List<ClientExchange> failed = new ArrayList<>();
    while (failed.size() < share) {
      failed.add(waiting.removeFirst());
    }
    failed.forEach(exchange -> exchange.refuse(cause));
    dispatch(rules.now());
  }

  void answered(Connection connection, ClientExchange exchange) {
    long now = rules.now();
    long latency = now - exchange.sentAt();
    meanLatency += LATENCY_WEIGHT * (latency - meanLatency);
    spares.callEnded(true);
    // A close after many calls, as nginx makes, is routine.
    rules
        .idle()
        .noteKeeps(
            connection.isMultiplexed() || connection.isUsable() || connection.history().calls > 1);
    connection.history().answered(exchange.isServerError(), now);
    release(connection, rules.restNanos(latency, meanLatency), now);
  }

  void abandoned(Connection connection) {
    long now = rules.now();
    rules.idle().noteUnanswered(connection.history(), now);
    spares.callEnded(false);
    connection.history().cancelled(now);
    release(connection, 0, now);
  }

  void failed(Connection connection) {
    long now = rules.now();
    rules.idle().noteUnanswered(connection.history(), now);
    connection.history().ended(now);
    release(connection, 0, now);
  }

  /** An HTTP/2 connection may have room again. */
  void gainedRoom(Connection connection) {
    if (current.contains(connection)) {
      offerMultiplexed(connection);
      dispatchSoon();
    }
  }

  private void release(Connection connection, long restNanos, long now) {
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
    for (long due = spares.sweep(current, opening, roomOfNewConnection(), now); due > 0; due--) {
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
    spares.closeAll();
    List<Connection> all = List.copyOf(current);
    current.clear();
    all.forEach(connection -> keeps(connection, rules.now()));
  }
}
