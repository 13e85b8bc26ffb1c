package dev.checkgate.tools.load.wire;

import dev.checkgate.io.CloseOnError;
import dev.checkgate.tls.ClientHandshake;
import dev.checkgate.tools.load.wire.Exchange.Failure;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** The connections to one target, and the checks that wait for room on one. */
public final class Pool implements AutoCloseable {
  private static final int HTTP1_CONNECTIONS = 10_000;
  private static final int HTTP2_CONNECTIONS = 4;
  private static final int CONNECT_SECONDS = 5;

  private final Target target;
  private final List<HttpHeaders> headersByPart;
  private final EventLoop loop;
  private final Bootstrap bootstrap;
  private final ChannelGroup channels;
  private final Queue<Exchange> waiting =
      new PriorityQueue<>(Comparator.comparingLong(Exchange::due));
  private final Set<Channel> opening = new HashSet<>();
  private final Set<Channel> open = new HashSet<>();
  private final Set<Connection> withRoom = new LinkedHashSet<>();
  private final Set<Connection> unflushed = new LinkedHashSet<>();
  private final CompletableFuture<Boolean> firstContact = new CompletableFuture<>();
  private volatile boolean http2;

  private Pool(Target target, EventLoop loop, ChannelFactory<SocketChannel> sockets)
      throws UnknownHostException {
    this.target = target;
    this.headersByPart = target.headersByPart();
    this.loop = loop;
    this.channels = new DefaultChannelGroup(loop);
    this.bootstrap =
        new Bootstrap()
            .group(loop)
            .channelFactory(sockets)
            .remoteAddress(InetAddress.getByName(target.host()), target.port());
  }

  /** Makes the first connection, so that a wrong address or certificate is told at once. */
  public static Pool connect(Target target, EventLoop loop, ChannelFactory<SocketChannel> sockets)
      throws IOException {
    var pool = new Pool(target, loop, sockets);
    try {
      pool.loop().execute(pool::dial);
      pool.firstContact.join();
      return pool;
    } catch (CompletionException e) {
      pool.close();
      throw new IOException(NestedExceptionUtils.getMostSpecificCause(e).getMessage(), e);
    }
  }

  /** The thread on which {@link #add} and {@link #dispatch} must be called, and checks end. */
  public EventLoop loop() {
    return loop;
  }

  public String protocol() {
    return http2 ? "HTTP/2" : "HTTP/1.1";
  }

  public void add(Exchange exchange) {
    waiting.add(exchange);
  }

  /** Sends what waits, taking the connections in turn, and opens more where they fall short. */
  public void dispatch() {
    while (!waiting.isEmpty()) {
      if (waiting.element().ended()) {
        waiting.remove();
        continue;
      }
      if (withRoom.isEmpty()) {
        break;
      }
      Connection connection = withRoom.iterator().next();
      withRoom.remove(connection);
      if (connection.hasRoom()) {
        connection.write(waiting.remove());
        unflushed.add(connection);
        if (connection.hasRoom()) {
          withRoom.add(connection);
        }
      }
    }
    int limit =
        target.connections() > 0
            ? target.connections()
            : http2 ? HTTP2_CONNECTIONS : HTTP1_CONNECTIONS;
    int wanted = http2 && !unflushed.isEmpty() ? limit : waiting.size();
    unflushed.forEach(Connection::flush);
    unflushed.clear();
    for (int more = Math.min(wanted, limit - open.size()) - opening.size(); more > 0; more--) {
      dial();
    }
  }

  private void dial() {
    ChannelFuture connecting = bootstrap.handler(new ChannelInboundHandlerAdapter()).connect();
    Channel channel = connecting.channel();
    opening.add(channel);
    var patience =
        loop()
            .schedule(
                () -> lost(channel, new IOException("no handshake in " + CONNECT_SECONDS + " s")),
                CONNECT_SECONDS,
                TimeUnit.SECONDS);
    connecting.addListener(
        connected -> {
          if (!connected.isSuccess()) {
            patience.cancel(false);
            // Netty reports the lack of a socket on a thread of its own.
            loop().execute(() -> lost(channel, connected.cause()));
            return;
          }
          channels.add(channel);
          channel
              .closeFuture()
              .addListener(
                  closed -> {
                    patience.cancel(false);
                    open.remove(channel);
                    // A moment later, so that a failed handshake can give its own reason first.
                    if (opening.contains(channel)) {
                      loop()
                          .execute(
                              () ->
                                  lost(
                                      channel,
                                      new IOException(
                                          "it closed the connection; does it speak this protocol?")));
                    }
                  });
          negotiate(channel, target.tls());
        });
  }

  private void negotiate(Channel channel, @Nullable SslContext tls) {
    if (tls == null) {
      speak(channel, target.url().getScheme().equals("h2c"));
      return;
    }
    channel.pipeline().addLast(new CloseOnError());
    var secured = ClientHandshake.start(channel, tls, target.host(), target.port());
    secured.addListener(
        handshake -> {
          if (handshake.isSuccess()) {
            speak(channel, "h2".equals(secured.getNow()));
          } else {
            lost(channel, handshake.cause());
          }
        });
  }

  private void speak(Channel channel, boolean http2) {
    this.http2 = http2;
    if (http2) {
      Http2Connection.install(channel, target, this);
    } else if (target.request().grpc()) {
      lost(channel, new IOException("it does not offer HTTP/2, which gRPC needs"));
    } else {
      Http1Connection.install(channel, target, this);
    }
  }

  /** An attempt to connect has failed, which costs the check that has waited longest. */
  private void lost(Channel channel, Throwable cause) {
    if (opening.remove(channel)) {
      firstContact.completeExceptionally(cause);
      if (channel.isRegistered()) {
        channel.close();
      }
      if (!waiting.isEmpty()) {
        waiting.remove().end(failureToConnect(cause));
      }
    }
  }

  /** Netty throws the first when out of descriptors, and the JDK the second when out of ports. */
  private static Failure failureToConnect(Throwable cause) {
    return cause instanceof ChannelException || cause.getCause() instanceof BindException
        ? Failure.NO_SOCKET
        : Failure.UNREACHABLE;
  }

  /** Built once, as there may be thousands of connections. */
  List<HttpHeaders> headersByPart() {
    return headersByPart;
  }

  void established(Channel channel, Connection connection) {
    if (opening.remove(channel)) {
      open.add(channel);
    }
    offer(connection);
    firstContact.complete(true);
  }

  void offer(Connection connection) {
    withRoom.add(connection);
  }

  void withdraw(Connection connection) {
    withRoom.remove(connection);
  }

  /** The channel finishes what it carries, but no longer counts towards the limit. */
  void replace(Channel channel) {
    open.remove(channel);
  }

  @Override
  public void close() {
    channels.close().awaitUninterruptibly();
  }
}
