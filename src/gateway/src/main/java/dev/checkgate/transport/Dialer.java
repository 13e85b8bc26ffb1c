package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.core.Cause;
import dev.checkgate.io.HostAndPort;
import dev.checkgate.tls.ClientHandshake;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.proxy.ProxyConnectionEvent;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.EOFException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections to one machine from one event loop: TCP, any tunnel, TLS, and then the HTTP
 * version.
 */
final class Dialer {
  private final ValidatorUrl url;
  private final Supplier<List<InetAddress>> addresses;
  private final Supplier<Duration> setUpTime;
  private final @Nullable SslContext tls;
  private final EventLoop loop;
  private final Bootstrap bootstrap;

  /** The index of the address that connected last. */
  private int preferred;

  Dialer(
      ValidatorUrl url,
      Supplier<List<InetAddress>> addresses,
      @Nullable SslContext tls,
      Supplier<Duration> setUpTime,
      EventLoop loop,
      ChannelFactory<SocketChannel> sockets) {
    this.url = url;
    this.addresses = addresses;
    this.setUpTime = setUpTime;
    this.tls = tls;
    this.loop = loop;
    this.bootstrap =
        new Bootstrap()
            .group(loop)
            .channelFactory(sockets)
            .disableResolver()

            // A validator may answer and close before it has read the request. The write
            // then fails, and the answer must still be read.
            .option(ChannelOption.AUTO_CLOSE, false);
  }

  /** Tells the pool, later and exactly once, that a connection opened or did not. */
  void open(ConnectionListener pool) {
    loop.execute(
        () -> {
          List<InetAddress> toTry = addresses.get();
          if (toTry.isEmpty()) {
            pool.notOpened(Cause.NO_CONNECTION, null);
          } else {
            connect(pool, toTry, preferred % toTry.size(), toTry.size() - 1);
          }
        });
  }

  private void connect(
      ConnectionListener pool, List<InetAddress> toTry, int index, int othersToTry) {
    int setUpMillis = (int) setUpTime.get().toMillis();
    long began = System.nanoTime();
    InetAddress address = toTry.get(index);
    Bootstrap socket =
        bootstrap
            .clone()
            .handler(new SetUp(pool, address, began, setUpMillis))
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, setUpMillis);
    HostAndPort place = url.place();
    ChannelFuture connecting =
        socket.connect(
            url.proxy() == null
                ? new InetSocketAddress(address, place.port())
                : InetSocketAddress.createUnresolved(place.host(), place.port()));
    connecting.addListener(
        done -> {
          if (done.isSuccess()) {
            preferred = index;
          } else if (done.cause() instanceof ChannelException) {
            // Netty reports this failure on a thread of its own.
            loop.execute(() -> pool.notOpened(Cause.DESCRIPTORS, done.cause()));
          } else if (othersToTry > 0) {
            connect(pool, toTry, (index + 1) % toTry.size(), othersToTry - 1);
          } else {
            pool.notOpened(Cause.NO_CONNECTION, done.cause());
          }
        });
  }

  /** Takes a connected socket to the point where it can carry a check. */
  private final class SetUp extends ChannelInboundHandlerAdapter {
    private final ConnectionListener pool;
    private final InetAddress address;
    private final long began;
    private final int setUpMillis;
    private final Promise<Void> ready = loop.newPromise();

    SetUp(ConnectionListener pool, InetAddress address, long began, int setUpMillis) {
      this.address = address;
      this.began = began;
      this.pool = pool;
      this.setUpMillis = setUpMillis;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
      if (context.channel() instanceof EpollSocketChannel socket) {
        // Notices a host that vanished; a busy HTTP/2 connection would otherwise never be given up.
        socket.config().setTcpUserTimeout(setUpMillis);
      }
      OutboundProxy proxy = url.proxy();
      if (proxy != null) {
        context.pipeline().addFirst(proxy.tunnelAt(address));
      }
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      Channel channel = context.channel();
      Future<?> timer =
          loop.schedule(
              () ->
                  ready.tryFailure(new TimeoutException("no tunnel, or no TLS or HTTP/2 greeting")),
              setUpMillis,
              MILLISECONDS);

      ready.addListener(
          done -> {
            timer.cancel(false);
            if (done.isSuccess()) {
              pool.habits().noteSetUp(System.nanoTime() - began);
            } else {
              channel.close();
              pool.notOpened(Cause.NO_CONNECTION, done.cause());
            }
          });
      if (url.proxy() == null) {
        secure(channel);
      }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof ProxyConnectionEvent) {
        secure(context.channel());
      }
    }

    private void secure(Channel channel) {
      // Later, because TLS closes the channel first, and then tells of the alert that it got.
      Runnable giveUp =
          () ->
              ready.tryFailure(
                  new EOFException("closed before its greeting; does it speak this protocol?"));
      channel.closeFuture().addListener(closed -> loop.execute(giveUp));
      if (tls == null) {
        speak(channel, url.scheme() == ValidatorUrl.Scheme.H2C);
        return;
      }
      Future<String> secured =
          ClientHandshake.start(channel, tls, url.place().host(), url.place().port());
      secured.addListener(
          done -> {
            if (done.isSuccess()) {
              speak(channel, ApplicationProtocolNames.HTTP_2.equals(secured.getNow()));
            } else {
              ready.tryFailure(done.cause());
            }
          });
    }

    private void speak(Channel channel, boolean http2) {
      channel.pipeline().remove(this);
      if (http2) {
        Http2Connection.start(channel, pool, tls != null, ready);
      } else if (ready.trySuccess(null)) {
        pool.opened(new Http1Connection(channel, pool, tls != null), 1);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      ready.tryFailure(cause);
    }
  }
}
