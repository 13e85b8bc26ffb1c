package dev.checkgate.tools.load.wire;

import dev.checkgate.io.CloseOnError;
import dev.checkgate.tools.load.wire.Exchange.Failure;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import org.jspecify.annotations.Nullable;

/** HTTP/1.1: one check at a time, on a connection that is kept alive. */
final class Http1Connection extends SimpleChannelInboundHandler<HttpObject> implements Connection {
  private final Channel channel;
  private final Pool pool;
  private final HttpMethod method;
  private final @Nullable Body body;
  private final String path;
  private @Nullable Exchange current;
  private boolean keepAlive;

  private Http1Connection(Channel channel, Target target, Pool pool) {
    this.channel = channel;
    this.pool = pool;
    this.method = target.request().method();
    this.body = target.request().body();
    this.path = target.pathAndQuery();
  }

  static void install(Channel channel, Target target, Pool pool) {
    var connection = new Http1Connection(channel, target, pool);
    channel.pipeline().addLast(new HttpClientCodec(), connection, new CloseOnError());
    pool.established(channel, connection);
  }

  @Override
  public boolean hasRoom() {
    return current == null && channel.isActive();
  }

  @Override
  public void write(Exchange exchange) {
    current = exchange;
    exchange.sent(channel::close);
    channel.write(
        new DefaultFullHttpRequest(
            HttpVersion.HTTP_1_1,
            method,
            path,
            body == null ? Unpooled.EMPTY_BUFFER : body.next(channel.alloc()),
            pool.headersByPart().get(exchange.part()),
            EmptyHttpHeaders.INSTANCE),
        channel.voidPromise());
  }

  @Override
  public void flush() {
    channel.flush();
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
    Exchange exchange = current;
    if (exchange == null || part.decoderResult().isFailure()) {
      context.close();
      return;
    }
    if (part instanceof HttpResponse head) {
      exchange.head(head.status().code(), head.headers()::get);
      keepAlive = HttpUtil.isKeepAlive(head);
    }
    if (part instanceof HttpContent content) {
      exchange.content(content.content());
    }
    if (part instanceof LastHttpContent && exchange.status() >= 200) {
      current = null;
      exchange.end(null);
      if (keepAlive) {
        pool.offer(this);
      } else {
        context.close();
      }
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    pool.withdraw(this);
    if (current != null) {
      current.end(Failure.CONNECTION_LOST);
    }
  }
}
