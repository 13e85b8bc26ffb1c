package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpResponse;
import reactor.netty.NettyPipeline;

/**
 * Sends one answer that can have no body, such as a HEAD's. Reactor Netty would close the
 * connection after an answer that is neither chunked nor of known length, and the encoder would end
 * a chunked one with a chunk. So it stays chunked until it is between the two.
 */
final class BodilessFraming extends ChannelOutboundHandlerAdapter {
  static void addTo(Channel channel) {
    channel.pipeline().addBefore(NettyPipeline.HttpTrafficHandler, null, new BodilessFraming());
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (message instanceof HttpResponse answer) {
      answer.headers().remove(TRANSFER_ENCODING);
      context.pipeline().remove(this);
    }
    context.write(message, promise);
  }
}
