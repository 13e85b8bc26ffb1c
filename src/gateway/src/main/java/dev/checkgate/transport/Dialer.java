package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.core.Cause;
import dev.checkgate.io.EventLoops;
import dev.checkgate.tls.ClientHandshake;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.EOFException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens connections to one machine from one event loop: TCP, then TLS, then the HTTP version. */
final class Dialer {
  /** A connection may outlast the check that asked for it, and serve the next. */
  private static final Duration EXTRA_TIME = Duration.ofSeconds(2);

  private final ValidatorUrl url;
  private final Supplier<List<InetAddress>> addresses;
  private final Supplier<WebClientTransport.Options> options;
  private final @Nullable SslContext tls;
  private final EventLoop loop;
  private final FaultLog faults;

  private final Bootstrap bootstrap;

  /** The index of the address that connected last. */
  private int preferred;

  Dialer(
      ValidatorUrl url,
      Supplier<List<InetAddress>> addresses,
      Supplier<WebClientTransport.Options> options,
      EventLoop loop,
      FaultLog faults) {
    this.url = url;
    this.addresses = addresses;
    this.options = options;
    this.tls = options.get().tls();
    this.loop = loop;
    this.faults = faults;

    this.bootstrap =
        new Bootstrap()
            .group(loop)
            .channelFactory(EventLoops.sockets())
            .disableResolver()

            // A validator may answer and close before it has read the request. The write
            // then fails, and the answer must still be read.
            .option(ChannelOption.AUTO_CLOSE, false);
  }

  /** Tells the pool, later and exactly once, that a connection opened or did not. */
  void open(ConnectionPool pool) {
    loop.execute(
        () -> {
          List<InetAddress> toTry = addresses.get();
          if (toTry.isEmpty()) {
            pool.notOpened(Cause.NO_CONNECTION);
          } else {
            connect(pool, toTry, preferred % toTry.size(), toTry.size() - 1);
          }
        });
  }

  private void connect(ConnectionPool pool, List<InetAddress> toTry, int index, int othersToTry) {
    int setUpMillis = (int) options.get().timeout().plus(EXTRA_TIME).toMillis();
    long began = pool.rules().now();
    Bootstrap socket =
        bootstrap
            .clone()
            .handler(new SetUp(pool, began, setUpMillis))
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, setUpMillis);
    if (Epoll.isAvailable()) {
      // Notices a host that vanished; a busy HTTP/2 connection would otherwise never be given up.
      socket.option(EpollChannelOption.TCP_USER_TIMEOUT, setUpMillis);
    }
    ChannelFuture connecting = socket.connect(toTry.get(index), url.place().port());
    connecting.addListener(
        done -> {
          if (done.isSuccess()) {
            preferred = index;

          } else if (done.cause() instanceof ChannelException) {
            faults.noSocket(done.cause());
            // Netty reports this failure on a thread of its own.
            loop.execute(() -> pool.notOpened(Cause.DESCRIPTORS));
          } else if (othersToTry > 0) {
            connect(pool, toTry, (index + 1) % toTry.size(), othersToTry - 1);
          } else {
            faults.unreachable(done.cause());
            pool.notOpened(Cause.NO_CONNECTION);
          }
        });
  }

  /** Takes a connected socket to the point where it can carry a check. */
  private final class SetUp extends ChannelInboundHandlerAdapter {
    private final ConnectionPool pool;
    private final long began;
    private final int setUpMillis;
    private final Promise<Void> ready = loop.newPromise();

    SetUp(ConnectionPool pool, long began, int setUpMillis) {
      this.began = began;
      this.pool = pool;
      this.setUpMillis = setUpMillis;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      Channel channel = context.channel();
      Future<?> timer =
          loop.schedule(
              () -> ready.tryFailure(new TimeoutException("no TLS or HTTP/2 greeting")),
              setUpMillis,
              MILLISECONDS);
      // Later, because TLS closes the channel first, and then tells of the alert that it got.
      Runnable giveUp = () -> ready.tryFailure(new EOFException("closed before its greeting"));
      channel.closeFuture().addListener(closed -> loop.execute(giveUp));
      ready.addListener(
          done -> {
            timer.cancel(false);
            if (done.isSuccess()) {
              pool.rules().noteSetUp(pool.rules().now() - began);
            } else {
              channel.close();
              faults.unreachable(done.cause());
              pool.notOpened(Cause.NO_CONNECTION);
            }
          });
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
