package dev.checkgate.tools.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.core.RefusedException;
import dev.checkgate.io.BodyReader;
import dev.checkgate.io.EventLoops;
import dev.checkgate.io.FlushBatcher;
import dev.checkgate.protocol.EnvelopeFormat;
import dev.checkgate.protocol.PlainHttp;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelOption;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import tools.jackson.core.JacksonException;

/** The simulated validator's server: HTTP/1.1 and h2c on one port, answering with an envelope. */
public final class Simulator implements AutoCloseable {
  private static final int MAX_BODY = 16 << 20;

  private record Reply(int status, String type, byte[] body) {
    static Reply error(int status, String message) {
      return new Reply(
          status, "application/json", ("{\"error\":\"" + message + "\"}").getBytes(UTF_8));
    }
  }

  // One loop, so the pool needs no locks.
  private final EventLoops loops = new EventLoops("simulator", 1);
  private final MemoryBudget memory = new MemoryBudget(Runtime.getRuntime().maxMemory() / 4);
  private final ChannelGroup connections = new DefaultChannelGroup(loops.group().next());
  private final String name;
  private final Behaviour behaviour;
  private final WorkerPool pool;
  private final DisposableServer server;

  public Simulator(InetSocketAddress address, String name, Behaviour behaviour) {
    this.name = name;
    this.behaviour = behaviour;
    this.pool = new WorkerPool(behaviour, loops.schedulerOf(loops.group().next()));
    this.server =
        HttpServer.create()
            .runOn(loops.group())
            .bindAddress(() -> address)
            .option(ChannelOption.RECVBUF_ALLOCATOR, EventLoops.acceptInBatches())
            .protocol(HttpProtocol.HTTP11, HttpProtocol.H2C)
            .httpRequestDecoder(spec -> spec.h2cMaxContentLength(MAX_BODY).maxHeaderSize(64 << 10))
            .http2Settings(
                spec ->
                    spec.maxConcurrentStreams(WorkerPool.QUEUE_LIMIT)
                        .initialWindowSize(MAX_BODY)
                        .maxHeaderListSize(64 << 10)
                        .maxDecodedRstFramesPerWindow(WorkerPool.QUEUE_LIMIT, 1))
            .doOnChannelInit(
                (observer, channel, remote) -> {
                  connections.add(channel);
                  channel.pipeline().addFirst(new FlushBatcher());
                })
            .idleTimeout(Duration.ofSeconds(75))
            .handle((request, response) -> route(request).flatMap(reply -> send(reply, response)))
            .bindNow();
  }

  public InetSocketAddress address() {
    return (InetSocketAddress) server.address();
  }

  private Mono<Reply> route(HttpServerRequest request) {
    if (!request.method().equals(HttpMethod.POST)) {
      return Mono.just(
          request.fullPath().equals("/healthz")
              ? new Reply(200, "text/plain", "ok".getBytes(UTF_8))
              : Reply.error(405, "checks are posted"));
    }
    return Mono.using(memory::open, account -> read(request, account), MemoryBudget.Account::close)
        .map(EnvelopeFormat::requestId)
        .flatMap(this::check)
        .onErrorReturn(JacksonException.class, Reply.error(400, "the body is not JSON"))
        .onErrorResume(
            RefusedException.class,
            rejected ->
                Mono.just(
                    Reply.error(
                        rejected.why().reason().status(), String.valueOf(rejected.getMessage()))));
  }

  private static Mono<byte[]> read(HttpServerRequest request, MemoryBudget.Account account) {
    var buffers = new NettyDataBufferFactory(ByteBufAllocator.DEFAULT);
    return new BodyReader(-1, MAX_BODY, PlainHttp.INSTANCE, account)
        .collect(request.receive().retain().map(buffers::wrap));
  }

  private Mono<Reply> check(String requestId) {
    return Mono.create(
        sink -> {
          if (!pool.submit(workNanos -> sink.success(verdict(requestId, workNanos)))) {
            sink.success(Reply.error(503, "the queue is full"));
          }
        });
  }

  private Reply verdict(String requestId, long workNanos) {
    if (ThreadLocalRandom.current().nextDouble() < behaviour.failureShare()) {
      return Reply.error(500, "simulated failure");
    }
    var answer =
        new EnvelopeFormat.Answer(requestId, name, NANOSECONDS.toMillis(workNanos), pool.peak());
    return new Reply(200, "application/json", EnvelopeFormat.write(answer));
  }

  private static Mono<Void> send(Reply reply, HttpServerResponse response) {
    return response
        .status(reply.status())
        .header(HttpHeaderNames.CONTENT_TYPE, reply.type())
        .header("keep-alive", "timeout=75")
        .send(Mono.just(Unpooled.wrappedBuffer(reply.body())))
        .then();
  }

  @Override
  public void close() {
    server.disposeNow();
    // Stopping the loop does not always close them.
    connections.close().awaitUninterruptibly();
    loops.close();
  }
}
