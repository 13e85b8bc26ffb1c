package dev.checkgate.transport;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;

import dev.checkgate.check.Cause;
import dev.checkgate.check.RefusedException;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.protocol.GrpcStatus;
import dev.checkgate.protocol.PlainHttp;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpVersion;
import java.net.URI;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.AbstractClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.Context;

/**
 * One request and its answer, between WebClient and a {@link Connection}. It ends exactly once, on
 * the connection's loop. Headers stay in Netty's type, because Spring's would copy them four times.
 */
final class ClientExchange extends AbstractClientHttpRequest {

  private final HttpMethod method;
  private final URI uri;
  private final Function<? super ClientHttpRequest, Mono<Void>> writer;
  private final MonoSink<ClientHttpResponse> awaitingHead;
  private @Nullable FluxSink<DataBuffer> awaitingBody;
  private @Nullable Connection connection;
  private long sentAt;
  private long excusedWaitNanos;
  private int status;
  private boolean grpc;
  private HttpHeaders head = EmptyHttpHeaders.INSTANCE;
  private HttpHeaders trailers = EmptyHttpHeaders.INSTANCE;
  private boolean over;

  /** The HTTP/2 stream that carries it. */
  int streamId;

  ClientExchange(
      HttpMethod method,
      URI uri,
      Function<? super ClientHttpRequest, Mono<Void>> writer,
      MonoSink<ClientHttpResponse> awaitingHead) {
    this.method = method;
    this.uri = uri;
    this.writer = writer;
    this.awaitingHead = awaitingHead;
  }

  /** Has WebClient write the request to this connection. */
  void startOn(Connection carrier, long now, long excusedWaitNanos) {
    this.excusedWaitNanos = excusedWaitNanos;
    connection = carrier;
    sentAt = now;
    writer.apply(this).subscribe(null, this::abort, null, Context.of(awaitingHead.contextView()));
  }

  /** See {@link ConnectionRules#excusedWaitNanos}. */
  long excusedWaitNanos() {
    return excusedWaitNanos;
  }

  boolean isMultiplexed() {
    return Objects.requireNonNull(connection).isMultiplexed();
  }

  /** Sends these end-to-end headers and the body, and adds the framing. */
  void write(HttpHeaders headers, ByteBuf body, boolean asGrpc) {
    var verb = io.netty.handler.codec.http.HttpMethod.valueOf(method.name());
    grpc = asGrpc;
    headers.set(HOST, uri.getRawAuthority());
    if (grpc) {
      headers.set(HttpHeaderNames.TE, HttpHeaderValues.TRAILERS);
    } else if (body.isReadable() || PlainHttp.expectsBody(verb)) {
      headers.setInt(CONTENT_LENGTH, body.readableBytes());
    }
    String target =
        uri.getRawQuery() == null ? uri.getRawPath() : uri.getRawPath() + "?" + uri.getRawQuery();

    var request =
        new DefaultFullHttpRequest(
            HttpVersion.HTTP_1_1, verb, target, body, headers, EmptyHttpHeaders.INSTANCE);
    Objects.requireNonNull(connection).write(this, request);
  }

  long sentAt() {
    return sentAt;
  }

  /** Zero until the head of the final answer has come. */
  int status() {
    return status;
  }

  /** Whether the whole answer says that the server failed, as a 5xx does. */
  boolean isServerError() {
    return status >= 500
        || (grpc && Grpc.isNamedIn(head) && GrpcStatus.in(head, trailers).isServerError());
  }

  /** Only a gRPC call keeps its trailers. */
  boolean wantsTrailers() {
    return grpc;
  }

  HttpHeaders trailers() {
    return trailers;
  }

  void onTrailers(HttpHeaders received) {
    trailers = received;
  }

  /** The body must be subscribed to, without backpressure, as the answer is emitted. */
  void onHead(int finalStatus, HttpHeaders headers) {
    status = finalStatus;
    head = headers;
    awaitingHead.success(
        new ClientAnswer(
            this, status, headers, Flux.push(this::readBody, FluxSink.OverflowStrategy.IGNORE)));
  }

  private void readBody(FluxSink<DataBuffer> body) {
    if (over) {
      body.complete(); // WebClient subscribes again after an error, to drain what is left.
    } else {
      awaitingBody = body.onCancel(this::cancel);
    }
  }

  /** The connection keeps its own reference to the buffer. */
  void onData(ByteBuf data) {
    if (!over && awaitingBody != null && data.isReadable()) {
      awaitingBody.next(BUFFERS.wrap(data.retain()));
    }
  }

  void onEnd() {
    if (end() && awaitingBody != null) {
      awaitingBody.complete();
    }
  }

  void refuse(Cause cause) {
    onError(new RefusedException(cause.refusal()));
  }

  void onError(Throwable error) {
    if (!end()) {
      return;
    }
    if (awaitingBody != null) {
      awaitingBody.error(error);
    } else {
      awaitingHead.error(error);
    }
  }

  /** Its connection has let go of it, so a cancel has nothing left to undo. */
  void detach() {
    connection = null;
  }

  /** Nobody wants the answer any more. */
  void cancel() {
    if (end() && connection != null) {
      connection.abandon(this);
    }
  }

  private void abort(Throwable error) {
    cancel();
    awaitingHead.error(error);
  }

  private boolean end() {
    boolean first = !over;
    over = true;
    return first;
  }

  // The rest is WebClient's view. Cookies stay plain headers.

  private static final NettyDataBufferFactory BUFFERS =
      new NettyDataBufferFactory(ByteBufAllocator.DEFAULT);

  @Override
  public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
    Mono<ByteBuf> whole = DataBufferUtils.join(body).map(NettyDataBufferFactory::toByteBuf);
    return doCommit(
        () ->
            whole
                .defaultIfEmpty(Unpooled.EMPTY_BUFFER)
                .doOnNext(
                    bytes -> {
                      var headers = new DefaultHttpHeaders();
                      getHeaders().forEach(headers::set);
                      write(headers, bytes, false);
                    })
                .then());
  }

  @Override
  public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
    return writeWith(Flux.concat(body));
  }

  @Override
  public Mono<Void> setComplete() {
    return writeWith(Mono.empty());
  }

  @Override
  protected void applyHeaders() {}

  @Override
  protected void applyCookies() {}

  @Override
  public HttpMethod getMethod() {
    return method;
  }

  @Override
  public URI getURI() {
    return uri;
  }

  @Override
  public DataBufferFactory bufferFactory() {
    return BUFFERS;
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The interface's signature.
  public <T> T getNativeRequest() {
    return (T) this;
  }
}
