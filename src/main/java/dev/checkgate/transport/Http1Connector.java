package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoop;
import java.net.ConnectException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpResponse;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.netty.tcp.TcpClient;

/**
 * WebClient's HTTP/1.1 connector for one validator on one event loop. Reactor Netty still resolves,
 * connects and secures; its HTTP client is left out because sharing a pool between threads and
 * rebuilding its configuration for each request took a fifth of the gateway's CPU.
 */
final class Http1Connector implements ClientHttpConnector, AutoCloseable {
  private final TcpClient dialer;
  private final EventLoop loop;
  private final ConnectionReuse reuse;
  private final int maxOpening;
  private final Future<?> sweeper;

  /** Last in, first out: spare connections go idle and close instead of all staying lukewarm. */
  private final ArrayDeque<Http1Connection> idle = new ArrayDeque<>();

  private int opening;

  /** The bulkhead bounds the connections in use, and with them the idle ones. */
  Http1Connector(TcpClient dialer, EventLoop loop, ConnectionReuse reuse, int maxOpening) {
    this.dialer = dialer;
    this.loop = loop;
    this.reuse = reuse;
    this.maxOpening = maxOpening;
    this.sweeper = loop.scheduleWithFixedDelay(() -> idle.removeIf(this::retire), 1, 1, SECONDS);
  }

  @Override
  public Mono<ClientHttpResponse> connect(
      HttpMethod method, URI uri, Function<? super ClientHttpRequest, Mono<Void>> writer) {
    Http1Connection pooled = takeIdle();
    return pooled != null
        ? pooled.exchange(method, uri, writer)
        : open().flatMap(fresh -> fresh.exchange(method, uri, writer));
  }

  private @Nullable Http1Connection takeIdle() {
    Http1Connection connection = idle.pollLast();
    while (connection != null && retire(connection)) {
      connection = idle.pollLast();
    }
    return connection;
  }

  /** A connection that outlasts the check that asked for it serves the next. */
  private Mono<Http1Connection> open() {
    if (opening >= maxOpening) {
      return Mono.error(new ConnectException("Too many connections are still opening"));
    }
    return Mono.create(
        sink -> {
          Disposable wanted = Disposables.single();
          sink.onCancel(wanted);
          opening++;
          dialer
              .connect()
              .doFinally(signal -> opening--)
              .map(connected -> new Http1Connection(connected.channel(), idle::addLast))
              .subscribe(
                  fresh -> {
                    if (wanted.isDisposed()) {
                      idle.addLast(fresh);
                    } else {
                      sink.success(fresh);
                    }
                  },
                  sink::error);
        });
  }

  private boolean retire(Http1Connection connection) {
    boolean spent =
        connection.hasStrayBytes()
            || reuse.retiresHttp1(
                connection.channel(), connection.idleMillis(), connection.ageMillis());
    if (spent) {
      connection.channel().close();
    }
    return spent;
  }

  @Override
  public void close() {
    sweeper.cancel(false);
    loop.submit(() -> idle.forEach(connection -> connection.channel().close()))
        .awaitUninterruptibly();
  }
}
