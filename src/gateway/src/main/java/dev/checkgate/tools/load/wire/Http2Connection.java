package dev.checkgate.tools.load.wire;

import dev.checkgate.io.CloseOnError;
import dev.checkgate.tools.load.wire.Exchange.Failure;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2EventAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.codec.http2.HttpConversionUtil;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** HTTP/2 at the level of frames, which spares a Netty channel for each stream. */
final class Http2Connection extends Http2EventAdapter implements Connection {
  private final Channel channel;
  private final Pool pool;
  private final @Nullable Body body;
  private final List<Http2Headers> headersByPart;
  private final IntObjectMap<Exchange> streams = new IntObjectHashMap<>();
  private final Http2ConnectionHandler codec;

  private Http2Connection(Channel channel, Target target, Pool pool) {
    this.channel = channel;
    this.pool = pool;
    this.body = target.request().body();
    this.headersByPart = pool.headersByPart().stream().map(plain -> head(target, plain)).toList();
    this.codec =
        new Http2ConnectionHandlerBuilder()
            .server(false)
            .initialSettings(new Http2Settings().pushEnabled(false))
            .gracefulShutdownTimeoutMillis(0)
            .frameListener(this)
            .build();
  }

  private static Http2Headers head(Target target, HttpHeaders plain) {
    Http2Headers head =
        new DefaultHttp2Headers()
            .method(target.request().method().asciiName())
            .scheme(target.tls() == null ? "http" : "https")
            .authority(plain.get("host"))
            .path(target.pathAndQuery());
    HttpConversionUtil.toHttp2Headers(plain, head);
    return head;
  }

  static void install(Channel channel, Target target, Pool pool) {
    var connection = new Http2Connection(channel, target, pool);
    connection.codec.connection().addListener(connection);
    channel.pipeline().addLast(connection.codec, new CloseOnError());
    channel.closeFuture().addListener(closed -> pool.withdraw(connection));
    channel.flush();
  }

  @Override
  public boolean hasRoom() {
    return channel.isActive()
        && !codec.connection().goAwayReceived()
        && codec.connection().local().canOpenStream();
  }

  @Override
  public void write(Exchange exchange) {
    ChannelHandlerContext context = channel.pipeline().context(codec);
    int id = codec.connection().local().incrementAndGetNextStreamId();
    streams.put(id, exchange);
    exchange.sent(
        () -> {
          codec.resetStream(context, id, Http2Error.CANCEL.code(), context.newPromise());
          flush();
        });
    Http2Headers headers = headersByPart.get(exchange.part());
    codec.encoder().writeHeaders(context, id, headers, 0, body == null, context.newPromise());
    if (body != null) {
      codec
          .encoder()
          .writeData(context, id, body.next(channel.alloc()), 0, true, context.newPromise());
    }
  }

  @Override
  public void flush() {
    channel.flush();
  }

  /** The server's stream limit is known only now. */
  @Override
  public void onSettingsRead(ChannelHandlerContext context, Http2Settings settings) {
    pool.established(channel, this);
  }

  @Override
  public void onHeadersRead(
      ChannelHandlerContext context,
      int id,
      Http2Headers head,
      int dependency,
      short weight,
      boolean exclusive,
      int padding,
      boolean last) {
    Exchange exchange = streams.get(id);
    if (exchange == null) {
      return;
    }
    if (head.status() != null) {
      exchange.head(HttpResponseStatus.parseLine(head.status()).code(), head::get);
    }
    if (last) {
      exchange.trailers(head);
      exchange.end(null);
    }
  }

  @Override
  public int onDataRead(
      ChannelHandlerContext context, int id, ByteBuf data, int padding, boolean last) {
    Exchange exchange = streams.get(id);
    if (exchange != null) {
      exchange.content(data);
      if (last) {
        exchange.end(null);
      }
    }
    return data.readableBytes() + padding;
  }

  @Override
  public void onStreamClosed(Http2Stream stream) {
    Exchange exchange = streams.remove(stream.id());
    if (exchange != null) {
      exchange.end(Failure.CONNECTION_LOST);
    }
    if (hasRoom()) {
      pool.offer(this);
    }
    closeIfSpent();
  }

  @Override
  public void onRstStreamRead(ChannelHandlerContext context, int id, long errorCode) {
    Exchange exchange = streams.get(id);
    if (exchange != null && errorCode == Http2Error.REFUSED_STREAM.code()) {
      exchange.end(Failure.REFUSED_STREAM);
    }
  }

  /** Servers recycle connections this way, and promise not to have processed the later streams. */
  @Override
  public void onGoAwayReceived(int lastStreamId, long errorCode, ByteBuf debugData) {
    pool.replace(channel);
    if (errorCode == Http2Error.NO_ERROR.code()) {
      for (int id : List.copyOf(streams.keySet())) {
        if (id > lastStreamId) {
          Exchange exchange = streams.remove(id);
          exchange.unsent();
          pool.add(exchange);
        }
      }
    }
    closeIfSpent();
  }

  private void closeIfSpent() {
    if (codec.connection().goAwayReceived() && streams.isEmpty()) {
      // Later, because the codec is still working through its streams.
      channel.eventLoop().execute(channel::close);
    }
  }
}
