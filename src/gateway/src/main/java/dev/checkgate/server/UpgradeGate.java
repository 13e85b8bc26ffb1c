package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.EXPECT;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.io.HeaderSizes;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2FrameCodec;
import java.util.function.BooleanSupplier;

/**
 * Netty gathers the body of an h2c upgrade itself, before any route sees it. So only a small body
 * may upgrade, within the usual budget and time. Any other request is served as HTTP/1.1, which
 * every client that offers an upgrade accepts.
 */
final class UpgradeGate extends ChannelInboundHandlerAdapter {
  static final int MAX_BODY = 32 * 1024;

  private final MemoryBudget budget;
  private final HeldMemory body;
  private final BooleanSupplier owesAnswer;
  private final Runnable whenUpgraded;
  private boolean offered;

  UpgradeGate(
      MemoryBudget budget, HeldMemory body, BooleanSupplier owesAnswer, Runnable whenUpgraded) {
    this.owesAnswer = owesAnswer;
    this.budget = budget;
    this.body = body;
    this.whenUpgraded = whenUpgraded;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest request) {
      offered = request.headers().contains(UPGRADE) && admit(request);
      if (!offered) {
        request.headers().remove(UPGRADE);
      }
    }
    boolean last = message instanceof LastHttpContent;
    if (last) {
      body.release();
    }
    context.fireChannelRead(message);
    if (last && offered && context.pipeline().get(Http2FrameCodec.class) != null) {
      whenUpgraded.run();
    }
  }

  private boolean admit(HttpRequest request) {
    if (request.decoderResult().isFailure()
        || !request.headers().contains(UPGRADE, "h2c", true)
        || request.headers().contains(EXPECT)
        || HttpUtil.isTransferEncodingChunked(request)
        || owesAnswer.getAsBoolean()
        || budget.isTight()) {
      return false;
    }
    long length = HttpUtil.getContentLength(request, 0L);
    return length <= MAX_BODY && body.tryHold(length + HeaderSizes.onTheHeap(request.headers()));
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    body.release();
  }
}
