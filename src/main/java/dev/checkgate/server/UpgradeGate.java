package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.EXPECT;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.MemoryBudget;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Netty gathers the body of an h2c upgrade itself, before any route sees it. So only a small body
 * may upgrade, within the usual budget and time. Any other request is served as HTTP/1.1, which
 * every client that offers an upgrade accepts.
 */
final class UpgradeGate extends ChannelInboundHandlerAdapter {
  static final int MAX_BODY = 32 * 1024;

  private final MemoryBudget budget;
  private final Duration uploadTimeout;
  private MemoryBudget.@Nullable Account memory;
  private @Nullable Future<?> timer;

  UpgradeGate(MemoryBudget budget, Duration uploadTimeout) {
    this.budget = budget;
    this.uploadTimeout = uploadTimeout;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest request
        && request.headers().contains(UPGRADE)
        && !admit(request, context)) {
      request.headers().remove(UPGRADE);
    }
    if (message instanceof LastHttpContent) {
      release();
    }
    context.fireChannelRead(message);
  }

  private boolean admit(HttpRequest request, ChannelHandlerContext context) {
    if (request.decoderResult().isFailure()
        || !request.headers().contains(UPGRADE, "h2c", true)
        || request.headers().contains(EXPECT)
        || HttpUtil.isTransferEncodingChunked(request)
        || budget.isTight()) {
      return false;
    }
    long length = HttpUtil.getContentLength(request, 0L);
    memory = budget.open();
    if (length > MAX_BODY || !memory.tryCharge(length)) {
      return false;
    }
    timer =
        context.executor().schedule(() -> context.close(), uploadTimeout.toNanos(), NANOSECONDS);
    return true;
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    release();
  }

  private void release() {
    if (memory != null) {
      memory.close();
    }
    if (timer != null) {
      timer.cancel(false);
    }
  }
}
