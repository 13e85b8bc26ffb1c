package dev.checkgate.io;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.checkgate.core.Deadline;
import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.function.BiConsumer;
import reactor.core.scheduler.NonBlocking;
import reactor.core.scheduler.Scheduler;

/**
 * The event loops, each paired with a scheduler that runs on it. A check keeps to the loop of its
 * caller's connection, timers and validator call included, so it never waits for another thread.
 */
public final class EventLoops implements AutoCloseable {
  static {
    // Netty's HttpHeaders and EmptyHttpHeaders initialise each other. Two threads that begin with
    // one each would deadlock, so it is done before there is a second thread.
    Objects.requireNonNull(EmptyHttpHeaders.INSTANCE);
  }

  private final EventLoopGroup group;
  private final IdentityHashMap<EventLoop, Scheduler> schedulers = new IdentityHashMap<>();
  private final IdentityHashMap<Scheduler, PollWatch> watches = new IdentityHashMap<>();

  public EventLoops(String name, int count) {
    IoHandlerFactory pollers =
        Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
    group =
        new MultiThreadIoEventLoopGroup(
            count,
            new LoopThreads(name),
            loop -> {
              var watch = new PollWatch(pollers.newHandler(loop), (EventLoop) loop);
              Scheduler scheduler = new LoopScheduler((EventLoop) loop);
              schedulers.put((EventLoop) loop, scheduler);
              watches.put(scheduler, watch);
              return watch;
            });
  }

  /**
   * For a listening socket: epoll's default accepts one connection for each turn of a busy loop.
   */
  public static RecvByteBufAllocator acceptInBatches() {
    return new ServerChannelRecvByteBufAllocator()
        .respectMaybeMoreData(false)
        .maxMessagesPerRead(64);
  }

  public static ChannelFactory<SocketChannel> sockets() {
    return Epoll.isAvailable() ? EpollSocketChannel::new : NioSocketChannel::new;
  }

  public static ChannelFactory<ServerSocketChannel> listeners() {
    return Epoll.isAvailable() ? EpollServerSocketChannel::new : NioServerSocketChannel::new;
  }

  public static ChannelFactory<DatagramChannel> datagrams() {
    return Epoll.isAvailable() ? EpollDatagramChannel::new : NioDatagramChannel::new;
  }

  public int count() {
    return schedulers.size();
  }

  public EventLoopGroup group() {
    return group;
  }

  public Scheduler schedulerOf(EventLoop loop) {
    return Objects.requireNonNull(schedulers.get(loop));
  }

  public void forEach(BiConsumer<EventLoop, Scheduler> action) {
    schedulers.forEach(action);
  }

  /** How long this loop has had work waiting without a break. To be asked on that loop. */
  public long behindNanos(Scheduler loop) {
    return Objects.requireNonNull(watches.get(loop)).behindNanos(loop.now(NANOSECONDS));
  }

  /** Tells a check's loop, on that loop, that the check has its outcome. */
  public void noteEnded(Deadline deadline) {
    long now = deadline.now();
    Objects.requireNonNull(watches.get(deadline.scheduler()))
        .pace
        .noteEnded(now - deadline.startedAt(), deadline.slaNanos(), now);
  }

  @Override
  public void close() {
    group.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly();
  }

  private static final class LoopThreads extends DefaultThreadFactory {
    LoopThreads(String name) {
      super(name, true);
    }

    @Override
    protected Thread newThread(Runnable task, String name) {
      return new LoopThread(task, name);
    }
  }

  /** The marker makes Reactor and BlockHound refuse blocking calls on it. */
  private static final class LoopThread extends FastThreadLocalThread implements NonBlocking {
    LoopThread(Runnable task, String name) {
      super(task, name);
    }
  }
}
