package dev.checkgate.tools.load.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.checkgate.io.EventLoops;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;

/** Load for a warm-up: so many callers, each of which sends a check when its last has ended. */
public final class ClosedLoop implements AutoCloseable {
  private static final long TICK_MILLIS = 2;

  /** A check that is open for this long is given up, so that no warm-up can hang. */
  private static final long PATIENCE_NANOS = SECONDS.toNanos(40);

  private final Client client;
  private final int callers;
  private final IntUnaryOperator partOf;
  private final long endsAt;
  private final CompletableFuture<Long> result = new CompletableFuture<>();
  private final Future<?> ticks;
  private int sent;
  private int open;
  private long approved;

  /**
   * Connects, and goes on in the background. Each caller sends at least one check.
   *
   * @param partOf the part of the mix for each check, by its number
   */
  public ClosedLoop(
      Target target, EventLoop loop, int callers, IntUnaryOperator partOf, Duration length) {
    try {
      this.client = new Client(target, loop, EventLoops.sockets());
    } catch (IOException unreachable) {
      throw new UncheckedIOException(unreachable);
    }
    this.callers = callers;
    this.partOf = partOf;
    this.endsAt = System.nanoTime() + length.toNanos();
    this.ticks = loop.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, MILLISECONDS);
    ticks.addListener(stopped -> result.completeExceptionally(stopped.cause()));
  }

  /** Waits for the end, and returns how many checks got a 200. */
  public long await() {
    return result.join();
  }

  private void tick() {
    long now = System.nanoTime();
    if (sent == 0 || now - endsAt < 0) {
      for (; open < callers; open++) {
        client.add(now, partOf.applyAsInt(sent++), this::ended);
      }
    } else if (open == 0 || now - endsAt > PATIENCE_NANOS) {
      result.complete(approved);
    }
    client.dispatch();
  }

  private void ended(Check check) {
    open--;
    approved += check.status() == 200 ? 1 : 0;
  }

  @Override
  public void close() {
    ticks.cancel(false);
    client.close();
  }
}
