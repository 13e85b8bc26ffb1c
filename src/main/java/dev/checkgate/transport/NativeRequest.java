package dev.checkgate.transport;

import static io.netty.handler.codec.http.HttpHeaderNames.COOKIE;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.http.client.reactive.ClientHttpRequest;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.NettyOutbound;
import reactor.netty.http.client.HttpClientRequest;
import reactor.netty.http.client.HttpClientResponse;

/** Netty's own objects under a WebClient request. Spring's would copy the headers four times. */
interface NativeRequest {
  Channel channel();

  HttpHeaders requestHeaders();

  Mono<Void> send(ByteBuf body);

  HttpHeaders responseHeaders();

  static NativeRequest of(ClientHttpRequest request) {
    Object below = request.getNativeRequest();
    return below instanceof NativeRequest own ? own : new OfReactorNetty((HttpClientRequest) below);
  }

  /** Reactor Netty's one object is the request, the response and the connection. */
  record OfReactorNetty(HttpClientRequest operations) implements NativeRequest {
    @Override
    public Channel channel() {
      return ((Connection) operations).channel();
    }

    @Override
    public HttpHeaders requestHeaders() {
      return operations.requestHeaders();
    }

    @Override
    public Mono<Void> send(ByteBuf body) {
      tidyCookies(requestHeaders());
      return ((NettyOutbound) operations).sendObject(body).then();
    }

    /** Netty splits cookies for HTTP/2, and refuses a part that then starts with a space. */
    private static void tidyCookies(HttpHeaders headers) {
      if (headers.contains(COOKIE)) {
        var cookies = headers.getAll(COOKIE).stream().flatMap(line -> Stream.of(line.split(";")));
        headers.set(COOKIE, cookies.map(String::strip).collect(Collectors.joining("; ")));
      }
    }

    @Override
    public HttpHeaders responseHeaders() {
      return ((HttpClientResponse) operations).responseHeaders();
    }
  }
}
