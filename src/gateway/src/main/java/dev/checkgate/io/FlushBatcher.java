package dev.checkgate.io;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.flush.FlushConsolidationHandler;

/** Lets what is written in one turn of the event loop leave in one system call. */
public final class FlushBatcher extends FlushConsolidationHandler {
  public FlushBatcher() {
    super(DEFAULT_EXPLICIT_FLUSH_AFTER_FLUSHES, true);
  }

  /**
   * The base class flushes here, which can be in the middle of an HTTP/2 frame. The codec would
   * then write other frames into the gap. The flush that is already due comes soon enough.
   */
  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    context.fireChannelWritabilityChanged();
  }
}
