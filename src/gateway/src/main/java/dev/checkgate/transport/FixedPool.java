package dev.checkgate.transport;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * Connections for generating load: up to a fixed number, used in turn and kept until the server
 * ends them. Unlike {@link ConnectionPool} it adapts to nothing, which would hide what is measured.
 *
 * @param <E> the exchanges, which wait for a connection in their natural order
 */
public final class FixedPool<E extends Exchange & Comparable<E>>
    implements ConnectionListener, AutoCloseable {
  private static final int HTTP1_CONNECTIONS = 10_000;
  private static final int HTTP2_CONNECTIONS = 4;
  private static final Duration SET_UP_TIME = Duration.ofSeconds(5);

  /**
   * How to connect.
   *
   * @param connections the most to open, or 0 for the protocol's default
   */
  public record Options(int connections, boolean grpc, @Nullable SslContext tls) {}

  private final Options options;
  private final EventLoop loop;
  private final Dialer dialer;

  /** The sender bounds these, by cancelling those that have waited too long. */
  private final Queue<E> waiting = new PriorityQueue<>();

  /** Those that count towards the limit. After a GOAWAY, one only finishes what it carries. */
  private final Set<Connection> current = new HashSet<>();

  private final Set<Connection> ready = new LinkedHashSet<>();
  private final CompletableFuture<Boolean> firstContact = new CompletableFuture<>();
  private volatile boolean http2;
  private int opening;
  private boolean closed;

  /**
   * Resolves the host and waits for the first connection, so that a wrong address or certificate is
   * told at once. Only this and {@link #close} are called from outside the loop.
   */
  public FixedPool(
      ValidatorUrl url, Options options, EventLoop loop, ChannelFactory<SocketChannel> sockets)
      throws IOException {
    List<InetAddress> address = List.of(InetAddress.getByName(url.place().host()));
    this.options = options;
    this.loop = loop;
    this.dialer = new Dialer(url, () -> address, options.tls(), () -> SET_UP_TIME, loop, sockets);
    loop.execute(this::open);
    try {
      firstContact.join();
    } catch (CompletionException e) {
      throw new IOException(NestedExceptionUtils.getMostSpecificCause(e).getMessage(), e);
    }
  }

  public boolean speaksHttp2() {
    return http2;
  }

  /** It leaves at a later {@link #dispatch}. */
  public void add(E exchange) {
    waiting.add(exchange);
  }

  public void cancel(E exchange) {
    Connection connection = exchange.connection;
    if (connection == null) {
      waiting.remove(exchange);
    } else {
      connection.abandon(exchange);
    }
  }

  /** Sends what waits, and opens more connections where they fall short. */
  public void dispatch() {
    if (http2) {
      List.copyOf(current).forEach(this::keeps);
    }
    boolean inUse = !waiting.isEmpty();
    while (!waiting.isEmpty() && !ready.isEmpty()) {
      Connection connection = ready.iterator().next();
      ready.remove(connection);
      if (keeps(connection) && connection.hasRoom()) {
        waiting.remove().sendOn(connection, 0);
        offer(connection);
      }
    }
    int usual = http2 ? HTTP2_CONNECTIONS : HTTP1_CONNECTIONS;
    int limit = options.connections() > 0 ? options.connections() : usual;
    int wanted = http2 && inUse && !current.isEmpty() ? limit : waiting.size();
    while (opening < Math.min(wanted, limit - current.size())) {
      open();
    }
  }

  private void open() {
    opening++;
    dialer.open(this);
  }

  private void offer(Connection connection) {
    if (keeps(connection) && connection.hasRoom()) {
      ready.add(connection);
    }
  }

  /** Whether the connection may take more exchanges. If not, it is closed once it has none. */
  private boolean keeps(Connection connection) {
    if (!closed && connection.isUsable()) {
      return true;
    }
    current.remove(connection);
    ready.remove(connection);
    if (closed || connection.history().underWay == 0) {
      connection.closeInOrder();
    }
    return false;
  }

  @Override
  public ServerHabits habits() {
    return ServerHabits.IGNORED;
  }

  @Override
  public void opened(Connection connection, int room) {
    if (options.grpc() && !connection.isMultiplexed()) {
      connection.closeInOrder();
      notOpened(Cause.NEEDS_HTTP2, new IOException("it does not offer HTTP/2, which gRPC needs"));
      return;
    }
    opening--;
    http2 = connection.isMultiplexed();
    current.add(connection);
    offer(connection);
    firstContact.complete(true);
  }

  /** It costs the exchange that has waited longest. */
  @Override
  public void notOpened(Cause cause, @Nullable Throwable failure) {
    opening--;
    firstContact.completeExceptionally(Objects.requireNonNull(failure));
    if (!waiting.isEmpty()) {
      // The JDK's sockets say so when there is no local port left.
      boolean noPort = failure.getCause() instanceof BindException;
      waiting.remove().onRefused(Outcome.refusal(noPort ? Cause.DESCRIPTORS : cause));
    }
  }

  @Override
  public void answered(Connection connection, Exchange exchange, HttpHeaders trailers) {
    release(connection, exchange);
  }

  @Override
  public void unanswered(Connection connection, Exchange exchange) {
    release(connection, exchange);
  }

  private void release(Connection connection, Exchange exchange) {
    exchange.connection = null;
    connection.history().underWay--;
    offer(connection);
  }

  @Override
  public void gainedRoom(Connection connection) {
    if (current.contains(connection)) {
      offer(connection);
    }
  }

  @Override
  public void close() {
    loop.submit(this::closeAll).awaitUninterruptibly();
  }

  private void closeAll() {
    closed = true;
    List.copyOf(current).forEach(this::keeps);
  }
}
