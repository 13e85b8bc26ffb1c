package dev.checkgate.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.io.EventLoops;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.HttpHeaders;
import java.net.InetSocketAddress;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;

/** A validator on loopback, HTTP/1.1 and h2c, whose answers the test gives. */
public final class StubValidator implements AutoCloseable {

  /** One check that has arrived. */
  public static final class Received {
    public final String method;
    public final String uri;
    public final String version;
    public final HttpHeaders headers;
    public final byte[] body;
    public final int remotePort;
    private final HttpServerResponse response;
    private final Sinks.One<byte[]> answer = Sinks.one();
    private volatile boolean cancelled;

    Received(
        String uri, String version, HttpHeaders headers, byte[] body, HttpServerResponse response) {
      this.method = response.method().name();
      this.uri = uri;
      this.version = version;
      this.headers = headers;
      this.body = body;
      this.remotePort = ((InetSocketAddress) response.remoteAddress()).getPort();
      this.response = response;
    }

    /** Headers are names and values in turn. */
    public void answer(int status, byte[] bytes, String... headers) {
      response.status(status);
      for (int i = 0; i < headers.length; i += 2) {
        response.addHeader(headers[i], headers[i + 1]);
      }
      answer.tryEmitValue(bytes).orThrow();
    }

    public void answer(int status, String text, String... headers) {
      answer(status, text.getBytes(UTF_8), headers);
    }

    public void echo() {
      answer(200, body);
    }

    public void hangUp() {
      response.withConnection(connection -> connection.channel().close());
    }

    public boolean isCancelled() {
      return cancelled;
    }
  }

  private final EventLoops loops = new EventLoops("stub", 1);
  private final BlockingQueue<Received> held = new LinkedTransferQueue<>();
  private final AtomicInteger received = new AtomicInteger();
  private final AtomicInteger connections = new AtomicInteger();
  private final DisposableServer server;
  private volatile Consumer<Received> behaviour = Received::echo;

  /** Echoes each body until told otherwise. */
  public StubValidator() {
    this(server -> server);
  }

  public StubValidator(UnaryOperator<HttpServer> customizer) {
    HttpServer defaults =
        HttpServer.create()
            .runOn(loops.group())
            .host("127.0.0.1")
            .childOption(ChannelOption.ALLOCATOR, Guards.UNTRACKED)
            .protocol(HttpProtocol.HTTP11, HttpProtocol.H2C)
            .http2Settings(spec -> spec.maxConcurrentStreams(5000))
            .httpRequestDecoder(spec -> spec.maxHeaderSize(64 << 10))
            .doOnChannelInit((observer, channel, remote) -> connections.incrementAndGet())
            .handle(
                (request, response) ->
                    request
                        .receive()
                        .aggregate()
                        .asByteArray()
                        .defaultIfEmpty(new byte[0])
                        .flatMap(
                            body ->
                                serve(
                                    new Received(
                                        request.uri(),
                                        request.version().text(),
                                        request.requestHeaders(),
                                        body,
                                        response))));
    server = customizer.apply(defaults).bindNow();
  }

  private Mono<Void> serve(Received check) {
    received.incrementAndGet();
    behaviour.accept(check);
    return check
        .answer
        .asMono()
        .doOnCancel(() -> check.cancelled = true)
        .flatMap(bytes -> check.response.send(Mono.just(Unpooled.wrappedBuffer(bytes))).then());
  }

  public StubValidator behave(Consumer<Received> next) {
    behaviour = next;
    return this;
  }

  /** From now on checks wait for the test, which takes them with {@link #next}. */
  public StubValidator hold() {
    return behave(held::add);
  }

  public Received next() throws InterruptedException {
    Received check = held.poll(60, TimeUnit.SECONDS);
    if (check == null) {
      throw new AssertionError("No check arrived");
    }
    return check;
  }

  public int received() {
    return received.get();
  }

  public int connections() {
    return connections.get();
  }

  public int port() {
    return server.port();
  }

  public String url(String scheme) {
    return scheme + "://127.0.0.1:" + port() + "/validate";
  }

  @Override
  public void close() {
    server.disposeNow();
    loops.close();
  }
}
