package dev.checkgate.server;

import dev.checkgate.check.MemoryBudget;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.ssl.SslHandler;

/** Adds the gateway's handlers for the HTTP version that a connection turns out to speak. */
final class ProtocolSetup extends ChannelInboundHandlerAdapter {
  private final TrafficServer.Options options;
  private final MemoryBudget budget;

  private ProtocolSetup(TrafficServer.Options options, MemoryBudget budget) {
    this.options = options;
    this.budget = budget;
  }

  /** It goes where the first bytes arrive only after TLS and the choice of protocol. */
  static void addTo(ChannelPipeline pipeline, TrafficServer.Options options, MemoryBudget budget) {
    var setup = new ProtocolSetup(options, budget);
    if (options.tls() == null) {
      pipeline.addBefore(pipeline.context(HttpServerCodec.class).name(), null, setup);
    } else {
      pipeline.addAfter(pipeline.context(SslHandler.class).name(), null, setup);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ChannelPipeline pipeline = context.pipeline();
    ChannelHandlerContext codec = pipeline.context(HttpServerCodec.class);
    if (codec != null) {
      Channel channel = context.channel();
      var decoder = BoundedRequestDecoder.create(channel, options, budget);
      var halfClose = new HalfClose(codec.name());
      pipeline.addBefore(codec.name(), null, decoder).addAfter(codec.name(), null, halfClose);
      var body = new HeldMemory(channel, budget, options.uploadTimeout());
      pipeline.addAfter(
          codec.name(),
          null,
          new UpgradeGate(
              budget,
              body,
              halfClose::owesAnswer,
              () -> Http2HeadCleaner.addTo(pipeline.remove(decoder).remove(halfClose))));
    }
    Http2HeadCleaner.addTo(pipeline);
    context.fireChannelRead(message);
    pipeline.remove(this);
  }
}
