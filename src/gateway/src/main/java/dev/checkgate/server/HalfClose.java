package dev.checkgate.server;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslCloseCompletionEvent;

/**
 * Answers an HTTP/1.1 caller who closes its sending side after the request, as some clients do.
 *
 * <p>A caller who has left sends the same FIN, and only a write tells the two apart. Every answer
 * starts with the same seven bytes, so those are sent ahead one at a time. If the caller has gone,
 * a write fails and the check is cancelled.
 */
final class HalfClose extends ChannelDuplexHandler {
  private static final byte[] PREFIX = "HTTP/1.".getBytes(US_ASCII);

  private final String codec;
  private int unanswered;
  private boolean inRequest;
  private boolean inAnswer;
  private boolean inputClosed;

  /**
   * @param codec the name of the handler that encodes answers
   */
  HalfClose(String codec) {
    this.codec = codec;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    context.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    context.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, false);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    unanswered += message instanceof HttpRequest ? 1 : 0;
    inRequest = !(message instanceof LastHttpContent);
    context.fireChannelRead(message);
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (message instanceof HttpResponse head) {
      inAnswer = head.status().code() >= 200;
    }
    if (inAnswer && message instanceof LastHttpContent) {
      inAnswer = false;
      unanswered--;
      if (inputClosed && !owesAnswer()) {
        context.write(message, promise.unvoid()).addListener(ChannelFutureListener.CLOSE);
        return;
      }
    }
    context.write(message, promise);
  }

  /** Reading on after the end of the input would close the connection. */
  @Override
  public void read(ChannelHandlerContext context) {
    if (!inputClosed) {
      context.read();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    boolean closeNotify = event instanceof SslCloseCompletionEvent notified && notified.isSuccess();
    if (!closeNotify && !(event instanceof ChannelInputShutdownEvent)) {
      context.fireUserEventTriggered(event);
    } else if (!inputClosed) {
      inputClosed = true;
      onInputClosed(context);
    }
  }

  /** Whether a request that has arrived whole is still to be answered. */
  boolean owesAnswer() {
    return unanswered > (inRequest ? 1 : 0);
  }

  private void onInputClosed(ChannelHandlerContext context) {
    if (!owesAnswer()) {
      // After any answer that is still being written.
      context
          .pipeline()
          .context(codec)
          .writeAndFlush(Unpooled.EMPTY_BUFFER)
          .addListener(ChannelFutureListener.CLOSE);
    } else if (!inAnswer) {
      context.pipeline().addBefore(codec, null, new EarlyPrefix());
    }
  }

  /**
   * Sends the prefix at growing intervals, and takes what it has sent off the front of the answer.
   */
  private static final class EarlyPrefix extends ChannelOutboundHandlerAdapter {
    private int sent;

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
      sendNext(context);
    }

    private void sendNext(ChannelHandlerContext context) {
      if (!context.isRemoved() && sent < PREFIX.length) {
        ByteBuf next = Unpooled.wrappedBuffer(PREFIX, sent++, 1);
        context.writeAndFlush(next).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        // 1, 3, 9 ms and so on: the reset takes one round trip to come back.
        context
            .executor()
            .schedule(() -> sendNext(context), (long) Math.pow(3, sent - 1), MILLISECONDS);
      }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
      if (message instanceof ByteBuf bytes && bytes.isReadable()) {
        bytes.skipBytes(sent);
        context.pipeline().remove(this);
      }
      context.write(message, promise);
    }
  }
}
