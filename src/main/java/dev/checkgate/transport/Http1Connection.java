package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.EOFException;
import java.net.URI;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.netty.NettyPipeline;

/**
 * One HTTP/1.1 connection, carrying one exchange at a time on its event loop. Anything but a whole
 * request and a whole answer closes it, so no answer can reach the wrong check.
 */
final class Http1Connection extends SimpleChannelInboundHandler<HttpObject> {
  private final Channel channel;
  private final Consumer<Http1Connection> whenIdle;
  private final NettyDataBufferFactory buffers;
  private final Decoder decoder = new Decoder();
  private final long openedAt = System.nanoTime();
  private long idleSince = openedAt;

  private @Nullable Http1Request request;
  private @Nullable MonoSink<ClientHttpResponse> awaitingHead;
  private @Nullable FluxSink<DataBuffer> awaitingBody;
  private boolean keepAlive;

  Http1Connection(Channel channel, Consumer<Http1Connection> whenIdle) {
    this.channel = channel;
    this.whenIdle = whenIdle;
    this.buffers = new NettyDataBufferFactory(channel.alloc());
    channel
        .pipeline()
        .addBefore(NettyPipeline.ReactiveBridge, null, new HttpRequestEncoder())
        .addBefore(NettyPipeline.ReactiveBridge, null, decoder)
        .replace(NettyPipeline.ReactiveBridge, NettyPipeline.ReactiveBridge, this);
    channel.config().setAutoRead(true);
  }

  Channel channel() {
    return channel;
  }

  /** Bytes beyond the last answer's length would be read as the start of the next. */
  boolean hasStrayBytes() {
    return decoder.holdsBytes();
  }

  long ageMillis() {
    return NANOSECONDS.toMillis(System.nanoTime() - openedAt);
  }

  long idleMillis() {
    return NANOSECONDS.toMillis(System.nanoTime() - idleSince);
  }

  /** The answer's body must be subscribed to, without backpressure, as the answer is emitted. */
  Mono<ClientHttpResponse> exchange(
      HttpMethod method, URI uri, Function<? super ClientHttpRequest, Mono<Void>> writer) {
    return Mono.create(
        sink -> {
          var own = new Http1Request(method, uri, channel, buffers);
          request = own;
          awaitingHead = sink.onCancel(() -> cancel(own));
          writer.apply(own).subscribe(null, this::fail);
        });
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
    if (message.decoderResult().isFailure()) {
      fail(message.decoderResult().cause());
    } else if (message instanceof HttpResponse head && awaitingHead != null && request != null) {
      MonoSink<ClientHttpResponse> sink = awaitingHead;
      awaitingHead = null;
      keepAlive = HttpUtil.isKeepAlive(head);
      Http1Request own = request;
      sink.success(
          own.answeredBy(
              head, Flux.push(body -> readBody(own, body), FluxSink.OverflowStrategy.IGNORE)));
    } else if (message instanceof HttpContent part && awaitingBody != null) {
      if (part.content().isReadable()) {
        awaitingBody.next(buffers.wrap(part.content().retain()));
      }
      if (part instanceof LastHttpContent) {
        finish();
      }
    } else {
      fail(new DecoderException("An answer that nobody asked for"));
    }
  }

  private void readBody(Http1Request own, FluxSink<DataBuffer> body) {
    if (own.equals(request)) {
      awaitingBody = body.onCancel(() -> cancel(own));
    } else {
      body.complete(); // WebClient subscribes again after an error, to drain what is left.
    }
  }

  /** A cancel can follow the end of its exchange, when the connection is already the next one's. */
  private void cancel(Http1Request own) {
    if (own.equals(request)) {
      resetOnClose();
      abandon();
    }
  }

  private void finish() {
    FluxSink<DataBuffer> body = awaitingBody;
    if (body == null) {
      return; // The last part was one too many for the reader.
    }
    if (keepAlive && request != null && request.isWritten()) {
      idleSince = System.nanoTime();
      whenIdle.accept(this);
    } else {
      resetOnClose();
      channel.close();
    }
    request = null;
    awaitingBody = null;
    body.complete();
  }

  /** An orderly close holds its port for a minute, and 500 of those a second use up every port. */
  private void resetOnClose() {
    if (channel.isOpen()) {
      channel.config().setOption(ChannelOption.SO_LINGER, 0);
    }
  }

  private void abandon() {
    request = null;
    awaitingHead = null;
    awaitingBody = null;
    channel.close();
  }

  private void fail(Throwable cause) {
    MonoSink<ClientHttpResponse> head = awaitingHead;
    FluxSink<DataBuffer> body = awaitingBody;
    abandon();
    if (head != null) {
      head.error(cause);
    } else if (body != null) {
      body.error(cause);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    if (awaitingHead != null || awaitingBody != null) {
      fail(new EOFException("The validator closed the connection"));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause);
  }

  private static final class Decoder extends HttpResponseDecoder {
    Decoder() {
      super(new HttpDecoderConfig().setMaxHeaderSize(Clients.MAX_HEADER_BYTES));
    }

    boolean holdsBytes() {
      return actualReadableBytes() > 0;
    }
  }
}
