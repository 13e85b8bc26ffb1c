package dev.checkgate.server;

import dev.checkgate.io.Http2Fields;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http2.Http2Headers.PseudoHeaderName;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2MultiplexHandler;

/** Mends what gRPC clients commonly send and Reactor Netty would refuse with no reason given. */
@Sharable
final class Http2HeadCleaner extends ChannelInboundHandlerAdapter {
  private static final Http2HeadCleaner INSTANCE = new Http2HeadCleaner();

  private Http2HeadCleaner() {}

  /** Does nothing unless the connection speaks HTTP/2. */
  static void addTo(ChannelPipeline pipeline) {
    ChannelHandlerContext streams = pipeline.context(Http2MultiplexHandler.class);
    if (streams != null) {
      pipeline.addBefore(streams.name(), null, INSTANCE);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof Http2HeadersFrame frame) {
      for (var field : frame.headers()) {
        CharSequence value = Http2Fields.trim(field.getValue());
        boolean authority = PseudoHeaderName.AUTHORITY.value().contentEquals(field.getKey());
        field.setValue(authority ? firstAddress(value) : value);
      }
    }
    context.fireChannelRead(message);
  }

  /** A client with an {@code ipv4:} target lists all its addresses, and may escape the commas. */
  private static CharSequence firstAddress(CharSequence authority) {
    String list = authority.toString().replace("%2C", ",");
    int comma = list.indexOf(',');
    return comma < 0 ? authority : list.substring(0, comma);
  }
}
