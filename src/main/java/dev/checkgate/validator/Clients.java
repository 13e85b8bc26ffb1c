package dev.checkgate.validator;

import dev.checkgate.check.EventLoops;
import dev.checkgate.validator.ValidatorUrl.Protocol;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.handler.flush.FlushConsolidationHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.client.ExchangeStrategies;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.scheduler.Scheduler;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.Http2AllocationStrategy;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/**
 * The WebClients for one validator: one for each event loop, with a pool of its own, so that a
 * check never changes threads. Every size here follows from the bulkhead and the timeout.
 */
final class Clients implements AutoCloseable {
  private static final int MAX_HEADER_BYTES = 32 * 1024;
  private static final int HTTP2_WINDOW_BYTES = 4 << 20;

  /** A connection may outlast the check that asked for it, and serve the next. */
  private static final Duration LEAST_CONNECT_TIME = Duration.ofSeconds(2);

  private final Endpoint.Options options;
  private final List<ConnectionProvider> pools = new ArrayList<>();
  private final IdentityHashMap<Scheduler, WebClient> http1 = new IdentityHashMap<>();
  private final IdentityHashMap<Scheduler, WebClient> http2 = new IdentityHashMap<>();

  Clients(ValidatorUrl url, Endpoint.Options options, ConnectionReuse reuse, EventLoops loops) {

    this.options = options;
    loops.forEach(
        (loop, scheduler) -> {
          if (url.protocol() != Protocol.H2C) {
            http1.put(scheduler, webClient(http1Client(reuse), loop));
          }
          if (url.protocol() != Protocol.HTTP) {
            http2.put(scheduler, webClient(http2Client(), loop));
          }
        });
  }

  WebClient on(Scheduler loop, boolean tryHttp2) {
    return Objects.requireNonNull((tryHttp2 ? http2 : http1).get(loop));
  }

  private HttpClient http1Client(ConnectionReuse reuse) {
    // Last in, first out: spare connections go idle and close instead of all staying lukewarm.
    var pool = pool().maxConnections(connections()).evictionPredicate(reuse::retiresHttp1).lifo();
    HttpClient client = client(pool).protocol(HttpProtocol.HTTP11);
    Endpoint.Tls tls = options.tls();
    return tls == null ? client : client.secure(spec -> spec.sslContext(tls.http1()));
  }

  private HttpClient http2Client() {
    // Another connection opens only when the validator's stream limit has filled the others.
    var growth =
        Http2AllocationStrategy.builder().maxConnections(connections()).strictConnectionReuse(true);
    var pool =
        pool().allocationStrategy(growth.build()).evictionPredicate(ConnectionReuse::retiresHttp2);
    HttpClient client =
        client(pool)
            .http2Settings(
                spec ->
                    spec.initialWindowSize(HTTP2_WINDOW_BYTES).maxHeaderListSize(MAX_HEADER_BYTES))
            .doOnChannelInit(
                (observer, channel, remote) ->
                    channel.pipeline().addFirst(new FlushConsolidationHandler(256, true)));
    Endpoint.Tls tls = options.tls();
    return tls == null
        ? client.protocol(HttpProtocol.H2C)
        : client
            .protocol(HttpProtocol.H2, HttpProtocol.HTTP11)
            .secure(spec -> spec.sslContext(tls.negotiating()));
  }

  /** A permit returns a moment before its connection does, so the pool has room for both. */
  private int connections() {
    return 2 * options.maxConcurrent();
  }

  /**
   * A cancel does not reach a pending acquire, so those have a bound and a timeout of their own.
   */
  private ConnectionProvider.Builder pool() {
    return ConnectionProvider.builder("validator")
        .pendingAcquireMaxCount(connections())
        .pendingAcquireTimeout(connectTime())
        .evictInBackground(Duration.ofSeconds(1));
  }

  private HttpClient client(ConnectionProvider.Builder pool) {
    ConnectionProvider provider = pool.build();
    pools.add(provider);
    return HttpClient.create(provider);
  }

  private Duration connectTime() {
    return options.timeout().plus(LEAST_CONNECT_TIME);
  }

  private WebClient webClient(HttpClient pooled, EventLoop loop) {
    int connectMillis = (int) connectTime().toMillis();
    HttpClient client =
        pooled
            .runOn(loop)
            // Resend decides what may go twice, and it wants proof.
            .disableRetry(true)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, connectMillis)
            .httpResponseDecoder(spec -> spec.maxHeaderSize(MAX_HEADER_BYTES))
            .resolver(
                spec ->
                    spec.roundRobinSelection(true).cacheMaxTimeToLive(ConnectionReuse.MAX_LIFE));
    if (Epoll.isAvailable()) {
      // Notices a host that vanished; a busy HTTP/2 connection would otherwise never be given up.
      client = client.option(EpollChannelOption.TCP_USER_TIMEOUT, connectMillis);
    }

    // Loads the resolver's files now, off the event loop.
    client.warmup().block();
    return WebClient.builder()
        .clientConnector(new ReactorClientHttpConnector(client))
        .exchangeStrategies(ExchangeStrategies.empty().build())
        .build();
  }

  @Override
  public void close() {
    pools.forEach(pool -> pool.disposeLater().block());
  }
}
