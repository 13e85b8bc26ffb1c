package dev.checkgate.tools.load.wire;

import static io.netty.handler.codec.http.HttpHeaderNames.HOST;

import dev.checkgate.transport.FixedPool;
import dev.checkgate.transport.ValidatorUrl;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http2.HttpConversionUtil;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Sends a target its checks. It is made and closed outside its loop, and used on it. */
public final class Client implements AutoCloseable {
  final FixedPool<Check> pool;
  private final Request request;
  private final String path;
  private final List<HttpHeaders> http1Headers;
  private final List<HttpHeaders> http2Headers;

  /** Waits for the first connection. */
  public Client(Target target, EventLoop loop, ChannelFactory<SocketChannel> sockets)
      throws IOException {
    this.request = target.request();
    this.path = target.pathAndQuery();
    this.http1Headers = request.headersByPart(target.url().getRawAuthority());
    this.http2Headers = http1Headers.stream().map(Client::forHttp2).toList();
    var options = new FixedPool.Options(target.connections(), request.grpc(), target.tls());
    this.pool =
        new FixedPool<>(ValidatorUrl.parse(target.url().toString()), options, loop, sockets);
  }

  /** Leaves out those that HTTP/2 forbids, such as Connection. */
  private static HttpHeaders forHttp2(HttpHeaders all) {
    HttpHeaders allowed = new DefaultHttpHeaders().set(HOST, all.get(HOST));
    HttpConversionUtil.toHttp2Headers(all, true)
        .forEach(field -> allowed.add(field.getKey(), field.getValue()));
    return allowed;
  }

  public String protocol() {
    return pool.speaksHttp2() ? "HTTP/2" : "HTTP/1.1";
  }

  /** Queues a check, which leaves at a later {@link #dispatch}. */
  public Check add(long due, int part, Consumer<Check> whenEnded) {
    var check = new Check(this, due, part, whenEnded);
    pool.add(check);
    return check;
  }

  public void dispatch() {
    pool.dispatch();
  }

  FullHttpRequest nextRequest(int part, boolean http2) {
    Body body = request.body();
    return new DefaultFullHttpRequest(
        HttpVersion.HTTP_1_1,
        request.method(),
        path,
        body == null ? Unpooled.EMPTY_BUFFER : body.next(ByteBufAllocator.DEFAULT),
        (http2 ? http2Headers : http1Headers).get(part),
        EmptyHttpHeaders.INSTANCE);
  }

  @Override
  public void close() {
    pool.close();
  }
}
