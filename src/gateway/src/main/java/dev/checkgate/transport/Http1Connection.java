package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.io.TransferCodings;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import java.io.EOFException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP/1.1 connection, which carries one exchange at a time. Anything but a whole request and a
 * whole answer closes it, so no answer can reach the wrong check.
 */
final class Http1Connection extends SimpleChannelInboundHandler<HttpObject> implements Connection {
  private final Channel channel;
  private final ConnectionListener pool;
  private final ConnectionHistory history;
  private final Decoder decoder = new Decoder();
  private @Nullable Exchange exchange;
  private @Nullable ChannelFuture write;
  private boolean inInterimAnswer;
  private boolean keepAlive;

  /**
   * Over TLS, only close_notify shows that the validator, and nobody else, ended the connection.
   */
  private boolean closeIsTrusted;

  Http1Connection(Channel channel, ConnectionListener pool, boolean tls) {
    this.channel = channel;
    this.pool = pool;
    this.history = new ConnectionHistory(System.nanoTime());
    this.closeIsTrusted = !tls;
    channel.pipeline().addLast(new HttpRequestEncoder(), decoder, this);
  }

  @Override
  public ConnectionHistory history() {
    return history;
  }

  @Override
  public boolean isMultiplexed() {
    return false;
  }

  /** Bytes beyond the last answer's length would be read as the start of the next. */
  @Override
  public boolean isUsable() {
    return channel.isActive() && (exchange != null || !decoder.holdsBytes());
  }

  @Override
  public boolean hasRoom() {
    return exchange == null;
  }

  @Override
  public void write(Exchange next, FullHttpRequest request) {
    exchange = next;
    decoder.answersHead = request.method().equals(io.netty.handler.codec.http.HttpMethod.HEAD);
    write = channel.writeAndFlush(request);
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
    Exchange current = exchange;
    if (current == null) {
      close(); // An answer that nobody asked for.
    } else if (message.decoderResult().isFailure()) {
      fail(message.decoderResult().cause());
    } else if (message instanceof HttpResponse head) {
      readHead(current, head);
    } else if (message instanceof HttpContent part && !inInterimAnswer) {
      current.onData(part.content());
      // The reader may have given up over that part.
      if (part instanceof LastHttpContent && exchange != null) {
        finish(current);
      }
    }
  }

  private void readHead(Exchange current, HttpResponse head) {
    int status = head.status().code();
    inInterimAnswer = status < 200;
    if (status == 101) {
      fail(new DecoderException("An upgrade that nobody asked for"));
    } else if (TransferCodings.hasOtherThanChunked(head.headers())) {
      abandon(current);
      current.onRefused(
          new Outcome.Refused(Cause.UNUSABLE_ANSWER, "The answer had an unknown transfer coding."));
    } else if (!inInterimAnswer) {
      keepAlive = HttpUtil.isKeepAlive(head);
      pool.habits().noteHttp1Answer(head.headers());
      current.status = status;
      current.onHead(status, head.headers());
    }
  }

  private void finish(Exchange current) {
    // The decoder also ends an answer without a length when the connection ends.
    if (decoder.sawEndOfInput && !closeIsTrusted) {
      fail(new EOFException("The answer ended without close_notify"));
      return;
    }
    exchange = null;
    if (!keepAlive || write == null || !write.isSuccess()) {
      reset();
    }
    pool.answered(this, current, EmptyHttpHeaders.INSTANCE);
    current.onEnd(EmptyHttpHeaders.INSTANCE);
  }

  @Override
  public void abandon(Exchange unwanted) {
    exchange = null;
    reset();
    pool.unanswered(this, unwanted);
  }

  private void fail(Throwable cause) {
    Exchange current = exchange;
    exchange = null;
    reset();
    if (current != null) {
      pool.unanswered(this, current);
      current.onBroken(cause);
    }
  }

  /** One that was in use just now may be one of thousands a second, so it is reset. */
  @Override
  public void close() {
    if (System.nanoTime() - history.idleSince < MILLISECONDS.toNanos(100)) {
      reset();
    } else {
      closeInOrder();
    }
  }

  @Override
  public void closeInOrder() {
    channel.close();
  }

  /** Frees the port at once. About 500 orderly closes a second would use up every port. */
  private void reset() {
    if (channel.isOpen()) {
      channel.config().setOption(ChannelOption.SO_LINGER, 0);
      // Past any TLS handler, which would wait to send a close_notify.
      channel.pipeline().firstContext().close();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslCloseCompletionEvent notified && notified.isSuccess()) {
      closeIsTrusted = true;
      // Afterwards, so that the bytes before it are read first.
      channel.eventLoop().execute(channel::close);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    if (exchange != null) {
      fail(new EOFException("The validator closed the connection"));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause);
  }

  private static final class Decoder extends HttpResponseDecoder {
    boolean answersHead;
    boolean sawEndOfInput;

    Decoder() {
      super(new HttpDecoderConfig().setMaxHeaderSize(MAX_HEADER_BYTES));
    }

    @Override
    protected boolean isContentAlwaysEmpty(HttpMessage message) {
      return answersHead || super.isContentAlwaysEmpty(message);
    }

    boolean holdsBytes() {
      return actualReadableBytes() > 0;
    }

    @Override
    protected void decodeLast(ChannelHandlerContext context, ByteBuf in, List<Object> out)
        throws Exception {
      sawEndOfInput = true;
      super.decodeLast(context, in, out);
    }
  }
}
