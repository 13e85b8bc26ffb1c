package dev.checkgate.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.codec.http2.Http2GoAwayFrame;
import io.netty.handler.codec.http2.Http2ResetFrame;
import io.netty.handler.codec.http2.Http2StreamChannel;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;
import reactor.netty.NettyPipeline;

/**
 * Watches an HTTP/1.1 connection or an HTTP/2 stream for what Reactor Netty does not tell apart.
 */
final class AnswerWatch extends ChannelInboundHandlerAdapter {
  private static final String NAME = "checkgate.answerWatch";

  private final Channel channel;
  private boolean inInterimAnswer;
  private boolean refused;
  private @Nullable Http2Connection goneAway;
  private boolean sawEnd;

  private AnswerWatch(Channel channel) {
    this.channel = channel;
  }

  static AnswerWatch on(Channel channel) {
    var watch = (AnswerWatch) channel.pipeline().get(NAME);
    if (watch == null) {
      watch = new AnswerWatch(channel);
      channel.pipeline().addBefore(NettyPipeline.ReactiveBridge, NAME, watch);
    }
    watch.sawEnd = false;
    return watch;
  }

  Channel channel() {
    return channel;
  }

  /**
   * Reactor Netty also completes a body when the write fails beside an early, unfinished answer.
   */
  boolean sawEnd() {
    return sawEnd;
  }

  /** The validator refused this stream, or sent a GOAWAY that left its connection with none. */
  boolean wasRefused() {
    return refused || takenBeforeGoAway() == 0;
  }

  /** How many streams the connection took, if this one lay beyond its GOAWAY; otherwise -1. */
  int takenBeforeGoAway() {
    // Netty numbers a client's streams 3, 5, 7.
    return goneAway == null ? -1 : goneAway.local().lastStreamKnownByPeer() / 2;
  }

  /** HTTP/2's proofs: the stream was refused, lay beyond a GOAWAY, or was never opened. */
  boolean provesUnprocessed() {
    return refused
        || goneAway != null
        || (channel instanceof Http2StreamChannel stream
            && !Http2CodecUtil.isStreamIdValid(stream.stream().id()));
  }

  /** Drops 1xx answers. Taken as final, a 103 would leave the real one to the next check. */
  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpResponse response) {
      int status = response.status().code();
      inInterimAnswer = status < 200 && response.decoderResult().isSuccess();
    }
    if (inInterimAnswer) {
      inInterimAnswer = !(message instanceof LastHttpContent);
      ReferenceCountUtil.release(message);
      context.read();
    } else {
      sawEnd |= message instanceof LastHttpContent;
      context.fireChannelRead(message);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof Http2GoAwayFrame) {
      // Netty hands a GOAWAY only to the streams that lie beyond it, and without its last id.
      goneAway = channel.parent().pipeline().get(Http2FrameCodec.class).connection();
    } else if (event instanceof Http2ResetFrame reset) {
      refused |= reset.errorCode() == Http2Error.REFUSED_STREAM.code();
    }
    context.fireUserEventTriggered(event);
  }
}
