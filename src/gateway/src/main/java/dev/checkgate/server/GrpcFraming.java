package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaders;

/**
 * Gives one stream's answer its trailers and no Content-Length. Reactor Netty's own way to send
 * trailers refuses names such as {@code retry-after}, which gRPC metadata may have.
 */
final class GrpcFraming extends ChannelOutboundHandlerAdapter {
  private final HttpHeaders trailers;

  GrpcFraming(HttpHeaders trailers) {
    this.trailers = trailers;
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (message instanceof FullHttpResponse answer) {
      answer.headers().remove(CONTENT_LENGTH);
      HeaderRules.copyEndToEnd(trailers, answer.trailingHeaders()::add);
    }
    context.write(message, promise);
  }
}
