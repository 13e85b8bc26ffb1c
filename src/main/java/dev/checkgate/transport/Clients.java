package dev.checkgate.transport;

import dev.checkgate.io.EventLoops;
import dev.checkgate.io.FlushBatcher;
import dev.checkgate.transport.ValidatorUrl.Protocol;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.client.ExchangeStrategies;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.scheduler.Scheduler;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.Http2AllocationStrategy;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.tcp.TcpClient;
import reactor.netty.transport.ClientTransport;

/**
 * The WebClients for one validator: one for each event loop, with a pool of its own, so that a
 * check never changes threads. Every size here follows from the bulkhead and the timeout.
 */
final class Clients implements AutoCloseable {
  static final int MAX_HEADER_BYTES = 32 * 1024;

  private static final int HTTP2_WINDOW_BYTES = 4 << 20;

  /** A connection may outlast the check that asked for it, and serve the next. */
  private static final Duration EXTRA_CONNECT_TIME = Duration.ofSeconds(2);

  private final Endpoint.@Nullable Tls tls;
  private final Duration connectTime;
  private final int connections;
  private final List<Runnable> closers = new ArrayList<>();
  private final IdentityHashMap<Scheduler, WebClient> http1 = new IdentityHashMap<>();
  private final IdentityHashMap<Scheduler, WebClient> http2 = new IdentityHashMap<>();

  Clients(ValidatorUrl url, Endpoint.Options options, ConnectionReuse reuse, EventLoops loops) {
    tls = options.tls();
    connectTime = options.timeout().plus(EXTRA_CONNECT_TIME);
    // A permit returns a moment before its connection does, so the pools have room for both.
    connections = 2 * options.maxConcurrent();
    loops.forEach(
        (loop, scheduler) -> {
          if (url.protocol() != Protocol.H2C) {
            http1.put(scheduler, webClient(http1Connector(url, loop, reuse)));
          }
          if (url.protocol() != Protocol.HTTP) {
            http2.put(scheduler, webClient(http2Connector(loop, reuse)));
          }
        });
  }

  WebClient on(Scheduler loop, boolean tryHttp2) {
    return Objects.requireNonNull((tryHttp2 ? http2 : http1).get(loop));
  }

  private static WebClient webClient(ClientHttpConnector connector) {
    return WebClient.builder()
        .clientConnector(connector)
        .exchangeStrategies(ExchangeStrategies.empty().build())
        .build();
  }

  private ClientHttpConnector http1Connector(
      ValidatorUrl url, EventLoop loop, ConnectionReuse reuse) {
    TcpClient dialer = dialing(TcpClient.newConnection(), loop).remoteAddress(url::address);
    if (tls != null) {
      dialer = dialer.secure(spec -> spec.sslContext(tls.http1()).handshakeTimeout(connectTime));
    }
    // Loads the resolver's files now, off the event loop.
    dialer.warmup().block();
    var connector = new Http1Connector(dialer, loop, reuse, connections);
    closers.add(connector::close);
    return connector;
  }

  private ClientHttpConnector http2Connector(EventLoop loop, ConnectionReuse reuse) {
    // Another connection opens only when the validator's stream limit has filled the others.
    var growth =
        Http2AllocationStrategy.builder().maxConnections(connections).strictConnectionReuse(true);
    ConnectionProvider pool =
        ConnectionProvider.builder("validator")
            .allocationStrategy(growth.build())
            // A cancel does not reach a pending acquire.
            .pendingAcquireMaxCount(connections)
            .pendingAcquireTimeout(connectTime)
            .evictionPredicate(reuse::retiresHttp2)
            .evictInBackground(Duration.ofSeconds(1))
            .build();
    closers.add(() -> pool.disposeLater().block());
    HttpClient client =
        dialing(HttpClient.create(pool), loop)
            // Resend decides what may go twice, and it wants proof.
            .disableRetry(true)
            .httpResponseDecoder(spec -> spec.maxHeaderSize(MAX_HEADER_BYTES))
            .http2Settings(
                spec ->
                    spec.initialWindowSize(HTTP2_WINDOW_BYTES).maxHeaderListSize(MAX_HEADER_BYTES))
            .doOnChannelInit(
                (observer, channel, remote) -> {
                  channel.pipeline().addFirst(new FlushBatcher());
                  Http2Wear.watch(channel, connectTime);
                  channel.closeFuture().addListener(closed -> reuse.noteClosed(channel));
                });
    client =
        tls == null
            ? client.protocol(HttpProtocol.H2C)
            : client
                .protocol(HttpProtocol.H2, HttpProtocol.HTTP11)
                .secure(spec -> spec.sslContext(tls.negotiating()));
    client.warmup().block();
    return new ReactorClientHttpConnector(client);
  }

  private <T extends ClientTransport<T, ?>> T dialing(T plain, EventLoop loop) {
    int connectMillis = (int) connectTime.toMillis();
    T client =
        plain
            .runOn(loop)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, connectMillis)
            .resolver(
                spec ->
                    spec.roundRobinSelection(true).cacheMaxTimeToLive(ConnectionReuse.MAX_LIFE));
    // Notices a host that vanished; a busy HTTP/2 connection would otherwise never be given up.
    return Epoll.isAvailable()
        ? client.option(EpollChannelOption.TCP_USER_TIMEOUT, connectMillis)
        : client;
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
