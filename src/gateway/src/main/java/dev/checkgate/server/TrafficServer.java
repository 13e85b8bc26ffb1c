package dev.checkgate.server;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.io.EventLoops;
import dev.checkgate.io.FlushBatcher;
import dev.checkgate.io.HeaderSizes;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http2.DefaultHttp2GoAwayFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import reactor.netty.ConnectionObserver;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;

/** The traffic port: Reactor Netty with its limits set for a thousand checks on one connection. */
public final class TrafficServer implements AutoCloseable {

  static final int MAX_TARGET_BYTES = 8 * 1024;

  /** Bodies are read as they come, so the body budget bounds memory, not this window. */
  private static final int HTTP2_WINDOW_BYTES = 8 << 20;

  private final CallerConnections connections;
  private final Map<EventLoop, HandshakeQueue> handshakes = new HashMap<>();
  private final DisposableServer server;

  /** What the server's limits follow from. */
  public record Options(
      InetSocketAddress address,
      int maxConcurrent,
      Supplier<Duration> uploadTimeout,
      int maxHeaderBytes,
      Duration idleTimeout,
      @Nullable SslContext tls) {}

  /** The limits that tests make small enough to reach. */
  record Limits(int streams, int connections) {
    static Limits of(Options options) {
      // More streams than permits, so that excess checks are refused and do not queue at callers.
      int streams = Math.max(4096, 2 * options.maxConcurrent());
      return new Limits(streams, CallerConnections.capFor(options.maxConcurrent()));
    }
  }

  public TrafficServer(
      Options options, EventLoops loops, MemoryBudget budget, HttpHandler handler) {
    this(options, Limits.of(options), loops, budget, handler);
  }

  TrafficServer(
      Options options, Limits limits, EventLoops loops, MemoryBudget budget, HttpHandler handler) {
    connections = new CallerConnections(limits.connections());
    loops.forEach(
        (loop, scheduler) ->
            handshakes.put(
                loop, new HandshakeQueue(scheduler, () -> loops.behindNanos(scheduler))));
    int streams = limits.streams();
    SslContext tls = options.tls();
    var adapter = new ReactorHttpHandlerAdapter(handler);
    HttpServer plain = HttpServer.create().protocol(HttpProtocol.HTTP11, HttpProtocol.H2C);
    server =
        (tls == null
                ? plain
                : plain
                    .protocol(HttpProtocol.HTTP11, HttpProtocol.H2)
                    .secure(spec -> spec.sslContext(tls)))
            .runOn(loops.group())
            .bindAddress(options::address)
            .option(ChannelOption.RECVBUF_ALLOCATOR, EventLoops.acceptInBatches())
            .idleTimeout(options.idleTimeout())
            .httpRequestDecoder(
                spec ->
                    spec.maxHeaderSize(options.maxHeaderBytes())
                        .maxInitialLineLength(MAX_TARGET_BYTES)
                        // In HTTP/2's decoder, one bad header would end the connection. The
                        // stream's codec and BoundedRequestDecoder validate instead.
                        .validateHeaders(false)
                        .h2cMaxContentLength(UpgradeGate.MAX_BODY))
            .http2Settings(
                spec ->
                    spec.maxConcurrentStreams(streams)
                        .initialWindowSize(HTTP2_WINDOW_BYTES)
                        // A head a quarter over this ends the connection, so it is set
                        // above what HAProxy and nginx pass on.
                        .maxHeaderListSize(2L * options.maxHeaderBytes() + 2048)
                        // Callers may give up on every stream, each second. More is a flood.
                        .maxDecodedRstFramesPerWindow(2 * streams, 2)
                        .maxEncodedRstFramesPerWindow(2 * streams, 2))
            .doOnChannelInit((observer, channel, remote) -> accept(channel, budget, options))
            .childObserve(
                (connection, state) -> {
                  if (state == ConnectionObserver.State.CONFIGURED) {
                    TargetEscaper.prepare(connection);
                  }
                })
            .handle(
                (request, response) ->
                    hasTooLargeHead(request, options)
                        ? response.status(431).send()
                        : adapter.apply(request, response))
            .bindNow();
  }

  /** HTTP/1.1's decoder enforces the limit itself. */
  private static boolean hasTooLargeHead(HttpServerRequest request, Options options) {
    return request.version().majorVersion() == 2
        && HeaderSizes.onTheWire(request.requestHeaders()) + request.uri().length()
            > options.maxHeaderBytes();
  }

  private void accept(Channel channel, MemoryBudget budget, Options options) {
    if (options.tls() != null) {
      channel
          .pipeline()
          .addFirst(Objects.requireNonNull(handshakes.get(channel.eventLoop())).newHandler());
    }
    channel.pipeline().addFirst(new FlushBatcher());
    ProtocolSetup.addTo(channel.pipeline(), options, budget);
    connections.add(channel);
  }

  public InetSocketAddress address() {
    return (InetSocketAddress) server.address();
  }

  public int connectionCount() {
    return connections.count();
  }

  /** Stops accepting, and asks HTTP/2 callers to open no more streams. Open ones go on. */
  public void stopTakingWork() {
    server.channel().close().syncUninterruptibly();
    for (Channel connection : connections.channels()) {
      if (connection.pipeline().get(Http2FrameCodec.class) != null) {
        // The highest stream id: streams that are already on their way still count as accepted.
        connection.writeAndFlush(
            new DefaultHttp2GoAwayFrame(Http2Error.NO_ERROR).setExtraStreamIds(Integer.MAX_VALUE));
      }
    }
  }

  @Override
  public void close() {
    server.channel().close().syncUninterruptibly();
    connections.channels().stream()
        .map(Channel::close)
        .toList()
        .forEach(closing -> closing.awaitUninterruptibly(1000));
  }
}
