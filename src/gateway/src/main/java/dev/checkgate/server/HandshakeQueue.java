package dev.checkgate.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Scheduler;

/**
 * Lets new TLS connections shake hands one at a time, so that callers who are connected come first.
 * A handshake holds the event loop for a millisecond or more, and a thousand can arrive at once.
 * There is one queue for each loop. The cap on connections bounds its length, and the handshake's
 * timeout bounds the wait.
 */
final class HandshakeQueue {
  // After a handshake the loop is left to checks for as long as it is behind with them, within
  // these multiples of the time that the handshake took.
  private static final double LEAST_PAUSE = 0.25;
  private static final double MOST_PAUSE = 9;

  /** A hello takes 2 KB, and a client may send 16 KB of early data after it. */
  private static final int MOST_HELD_BYTES = 32 * 1024;

  /** Behind so long a queue the newest goes first, or all might give up before their turn. */
  private static final long LONG_WAIT_NANOS = SECONDS.toNanos(2);

  private final Scheduler loop;
  private final LongSupplier behindNanos;
  private final ArrayDeque<Hello> waiting = new ArrayDeque<>();
  private boolean pausing;

  HandshakeQueue(Scheduler loop, LongSupplier behindNanos) {
    this.loop = loop;
    this.behindNanos = behindNanos;
  }

  /** A handler for one connection, to stand before its TLS handler. */
  ChannelHandler newHandler() {
    return new Hello();
  }

  private void next() {
    pausing = !waiting.isEmpty();
    if (pausing) {
      long began = loop.now(NANOSECONDS);
      boolean backlog = began - waiting.getFirst().since > LONG_WAIT_NANOS;
      (backlog ? waiting.removeLast() : waiting.removeFirst()).passOn();
      long took = loop.now(NANOSECONDS) - began;
      double pause =
          Math.max(
              LEAST_PAUSE * took, Math.min(MOST_PAUSE * took, (double) behindNanos.getAsLong()));
      loop.schedule(this::next, Math.max(1, (long) pause), NANOSECONDS);
    }
  }

  /** Holds what a caller sends until its turn. It leaves once the server has answered the hello. */
  private final class Hello extends ChannelDuplexHandler {
    private @Nullable ByteBuf held;
    private @Nullable ChannelHandlerContext context;
    private long since;

    @Override
    public void channelRead(ChannelHandlerContext reading, Object bytes) {
      context = reading;
      if (held == null) {
        since = loop.now(NANOSECONDS);
        waiting.add(this);
      }
      held =
          ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(
              reading.alloc(), held == null ? Unpooled.EMPTY_BUFFER : held, (ByteBuf) bytes);
      if (held.readableBytes() > MOST_HELD_BYTES) {
        reading.close();
      } else if (!pausing) {
        next();
      }
    }

    void passOn() {
      ChannelHandlerContext onward = Objects.requireNonNull(context);
      ByteBuf bytes = Objects.requireNonNull(held);
      held = null;
      onward.fireChannelRead(bytes).fireChannelReadComplete();
    }

    @Override
    public void write(ChannelHandlerContext writing, Object bytes, ChannelPromise promise) {
      writing.write(bytes, promise);
      if (bytes instanceof ByteBuf record && record.isReadable()) {
        writing.pipeline().remove(this);
      }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext removed) {
      if (held != null) {
        waiting.remove(this);
        held.release();
        held = null;
      }
    }
  }
}
