package dev.checkgate.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpVersion;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseCookie;
import org.springframework.http.client.reactive.AbstractClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpResponse;
import org.springframework.http.support.Netty4HeadersAdapter;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One exchange on an {@link Http1Connection}, as WebClient sees it. Cookies stay plain headers. */
final class Http1Request extends AbstractClientHttpRequest implements NativeRequest {
  private final HttpMethod method;
  private final URI uri;
  private final Channel channel;
  private final DataBufferFactory buffers;
  private final HttpHeaders headers =
      DefaultHttpHeadersFactory.headersFactory().withValidation(false).newHeaders();
  private HttpHeaders responseHeaders = EmptyHttpHeaders.INSTANCE;
  private @Nullable ChannelFuture write;

  Http1Request(HttpMethod method, URI uri, Channel channel, DataBufferFactory buffers) {
    this.method = method;
    this.uri = uri;
    this.channel = channel;
    this.buffers = buffers;
  }

  /** A failed write closes the channel, which fails the exchange. */
  @Override
  public Mono<Void> send(ByteBuf body) {
    String target =
        uri.getRawQuery() == null ? uri.getRawPath() : uri.getRawPath() + "?" + uri.getRawQuery();
    var verb = io.netty.handler.codec.http.HttpMethod.valueOf(method.name());
    write =
        channel.writeAndFlush(
            new DefaultFullHttpRequest(
                HttpVersion.HTTP_1_1, verb, target, body, headers, EmptyHttpHeaders.INSTANCE));
    write.addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    return Mono.empty();
  }

  boolean isWritten() {
    return write != null && write.isSuccess();
  }

  ClientHttpResponse answeredBy(HttpResponse head, Flux<DataBuffer> body) {
    responseHeaders = head.headers();
    return new Response(head, body);
  }

  @Override
  public Channel channel() {
    return channel;
  }

  @Override
  public HttpHeaders requestHeaders() {
    return headers;
  }

  @Override
  public HttpHeaders responseHeaders() {
    return responseHeaders;
  }

  @Override
  public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
    Mono<ByteBuf> whole = DataBufferUtils.join(body).map(NettyDataBufferFactory::toByteBuf);
    return doCommit(() -> whole.defaultIfEmpty(Unpooled.EMPTY_BUFFER).flatMap(this::send));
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
  protected void applyHeaders() {
    getHeaders().forEach(headers::set);
  }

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
    return buffers;
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The interface's signature.
  public <T> T getNativeRequest() {
    return (T) this;
  }

  private record Response(HttpResponse head, Flux<DataBuffer> body) implements ClientHttpResponse {
    @Override
    public String getId() {
      return "";
    }

    @Override
    public HttpStatusCode getStatusCode() {
      return HttpStatusCode.valueOf(head.status().code());
    }

    @Override
    public org.springframework.http.HttpHeaders getHeaders() {
      return new org.springframework.http.HttpHeaders(new Netty4HeadersAdapter(head.headers()));
    }

    @Override
    public MultiValueMap<String, ResponseCookie> getCookies() {
      return new LinkedMultiValueMap<>();
    }

    @Override
    public Flux<DataBuffer> getBody() {
      return body;
    }
  }
}
