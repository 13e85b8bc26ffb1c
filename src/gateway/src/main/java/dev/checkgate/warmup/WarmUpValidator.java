package dev.checkgate.warmup;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.io.CloseOnError;
import dev.checkgate.io.EventLoops;
import dev.checkgate.io.FlushBatcher;
import dev.checkgate.protocol.Grpc;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Approves the warm-up's checks. It is bare Netty and not the simulator, whose use of Reactor Netty
 * would count in the profiles from which the JIT compiles the gateway. That costs CPU for every
 * later check.
 */
final class WarmUpValidator implements AutoCloseable {
  /** A check with this header gets no answer. */
  static final String HANG = "x-hang";

  /** The wait paces the warm-up, which leaves the compiler its share of the CPU. */
  private static final int LONGEST_WAIT_MILLIS = 20;

  /** Opening connections is the first thing that real load makes the gateway do. */
  private static final int CHECKS_PER_CONNECTION = 10;

  private static final byte[] JSON = "{\"valid\":true}".getBytes(US_ASCII);

  private final ChannelGroup channels;
  private final int port;

  WarmUpValidator(EventLoops loops, boolean http2, @Nullable SslContext tls) {
    channels = new DefaultChannelGroup(loops.group().next(), true);
    Channel listener =
        new ServerBootstrap()
            .group(loops.group())
            .channelFactory(EventLoops.listeners())
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channels.add(channel);
                    if (tls != null) {
                      channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                    }
                    if (http2) {
                      channel.pipeline().addFirst(new FlushBatcher()).addLast(new Http2().codec);
                    } else {
                      channel.pipeline().addLast(new HttpServerCodec(), new Http1());
                    }
                    channel.pipeline().addLast(new CloseOnError());
                  }
                })
            .bind("127.0.0.1", 0)
            .syncUninterruptibly()
            .channel();
    channels.add(listener);
    port = ((InetSocketAddress) listener.localAddress()).getPort();
  }

  int port() {
    return port;
  }

  @Override
  public void close() {
    channels.close().awaitUninterruptibly();
  }

  private static void later(ChannelHandlerContext context, Runnable answer) {
    int wait = ThreadLocalRandom.current().nextInt(LONGEST_WAIT_MILLIS);
    context.executor().schedule(answer, wait, MILLISECONDS);
  }

  private static final class Http1 extends SimpleChannelInboundHandler<HttpObject> {
    private boolean hang;
    private int answered;

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
      if (part instanceof HttpRequest head) {
        hang = head.headers().contains(HANG);
      }
      if (part instanceof LastHttpContent && !hang) {
        later(context, () -> context.writeAndFlush(answer()));
      }
    }

    private FullHttpResponse answer() {
      var answer =
          new DefaultFullHttpResponse(
              HttpVersion.HTTP_1_1, HttpResponseStatus.OK, Unpooled.wrappedBuffer(JSON));
      // Servers differ in how they spell names, and each spelling takes other branches.
      answer
          .headers()
          .set(answered % 2 == 0 ? "Content-Type" : "content-type", "application/json")
          .set("Date", "Thu, 01 Jan 1970 00:00:00 GMT")
          .setInt("Content-Length", JSON.length);
      if (++answered == CHECKS_PER_CONNECTION) {
        answer.headers().set("Connection", "close");
      } else if (answered > 1) {
        answer.headers().set("Connection", "keep-alive").set("Keep-Alive", "timeout=60");
      }
      return answer;
    }
  }

  private static final class Http2 extends Http2FrameAdapter {
    final Http2ConnectionHandler codec =
        new Http2ConnectionHandlerBuilder()
            .frameListener(this)
            .initialSettings(new Http2Settings().initialWindowSize(1 << 22))
            .decoderEnforceMaxRstFramesPerWindow(0, 0)
            .gracefulShutdownTimeoutMillis(0)
            .build();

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
      if (!head.contains(HANG)) {
        later(context, () -> answer(context, id, head));
      }
    }

    private void answer(ChannelHandlerContext context, int id, Http2Headers request) {
      if (codec.connection().stream(id) == null) {
        return;
      }
      boolean grpc = request.contains("content-type", Grpc.TYPE);
      boolean bodiless = request.contains(":method", "HEAD");
      Http2Headers head =
          new DefaultHttp2Headers()
              .status("200")
              .set("content-type", grpc ? Grpc.TYPE : "application/json");
      codec.encoder().writeHeaders(context, id, head, 0, bodiless, context.newPromise());
      if (!bodiless) {
        ByteBuf body = Unpooled.wrappedBuffer(grpc ? Grpc.frame() : JSON);
        codec.encoder().writeData(context, id, body, 0, !grpc, context.newPromise());
      }
      if (grpc) {
        Http2Headers trailers = new DefaultHttp2Headers().set("grpc-status", "0");
        codec.encoder().writeHeaders(context, id, trailers, 0, true, context.newPromise());
      }
      context.channel().flush();
    }
  }
}
