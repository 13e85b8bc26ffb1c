package dev.checkgate.tools.load;

import dev.checkgate.tools.load.wire.Check;
import dev.checkgate.tools.load.wire.Client;
import dev.checkgate.tools.load.wire.Target;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Open-loop load: checks fall due by the clock, whatever became of earlier ones, and latency counts
 * from then. A stalled target therefore cannot hide its stall by slowing the generator.
 */
public final class Generator implements AutoCloseable {
  /** The totals so far, at a whole second of the run. */
  public record Progress(int second, long sent, long ended, long onTime) {}

  /** Called once a second on the thread that started the run. */
  public interface Watcher {
    /** Returns whether to go on sending. */
    boolean goOn(Progress progress);
  }

  /** How long an interrupted run waits for open checks: well inside the 10 s that Docker allows. */
  private static final int GRACE_SECONDS = 5;

  private final Target target;
  private final Expected expected;
  private final EventLoop loop =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()).next();
  private final Client client;
  private volatile @Nullable Long interruptedAt;

  /** Connects to the target. Connections are kept from one run to the next. */
  public Generator(Target target) throws IOException {
    this(target, Expected.of(List.of(), target.request().grpc()));
  }

  Generator(Target target, Expected expected) throws IOException {
    this.target = target;
    this.expected = expected;
    try {
      // Unlike epoll's, the JDK's sockets tell a lack of local ports from a refusal.
      this.client = new Client(target, loop, NioSocketChannel::new);
    } catch (IOException e) {
      stopLoop();
      throw new IOException("Cannot connect to " + target.label() + ": " + e.getMessage(), e);
    }
  }

  /** Returns when every check that was sent has ended. */
  public Result run(Plan plan, Watcher watcher) throws InterruptedException {
    var run = new Run(plan);
    var ticks = loop.scheduleWithFixedDelay(run::tick, 0, 1, TimeUnit.MILLISECONDS);
    ticks.addListener(stopped -> run.over.countDown());
    try {
      for (int second = 1; !run.endsBefore(second); second++) {
        int now = second;
        if (!watcher.goOn(
            CompletableFuture.supplyAsync(() -> run.tally.progress(now), loop).join())) {
          run.stopped = true;
        }
      }
      if (ticks.isDone()) {
        throw new IllegalStateException("The generator failed", ticks.cause());
      }
    } finally {
      ticks.cancel(false);
    }
    return CompletableFuture.supplyAsync(
            () -> run.tally.result(client.protocol(), run.schedule.peek()), loop)
        .join();
  }

  Expected expected() {
    return expected;
  }

  /** Ends the run early, from any thread. It still returns what it measured. */
  void interrupt() {
    interruptedAt = System.nanoTime();
  }

  boolean interrupted() {
    return interruptedAt != null;
  }

  @Override
  public void close() {
    client.close();
    stopLoop();
  }

  private void stopLoop() {
    loop.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private final class Run {
    /** Time for the event loop to pick the run up, so that the first checks are not late. */
    private static final long HEAD_START = 10_000_000;

    final Plan plan;
    final Schedule schedule;
    final Tally tally;
    final Interleaver parts = new Interleaver(target.request().mix());
    final CountDownLatch over = new CountDownLatch(1);
    final Queue<Check> oldestFirst = new ArrayDeque<>();
    final long start;
    volatile boolean stopped;

    Run(Plan plan) {
      this.plan = plan;
      this.tally = new Tally(plan, target, expected);
      this.schedule = new Schedule(plan, new SplittableRandom());
      this.start = System.nanoTime() + HEAD_START;
    }

    boolean endsBefore(int second) throws InterruptedException {
      return over.await(
          start + TimeUnit.SECONDS.toNanos(second) - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    void tick() {
      long now = System.nanoTime();
      while (sending() && schedule.peek() <= now - start) {
        long dueAfter = schedule.take();
        Check check = client.add(start + dueAfter, parts.next(), this::ended);
        tally.issued(dueAfter, now - check.due());
        oldestFirst.add(check);
      }
      Long since = interruptedAt;
      if (since != null && now - since > TimeUnit.SECONDS.toNanos(GRACE_SECONDS)) {
        oldestFirst.forEach(Check::interrupt);
      }
      long giveUp = plan.giveUp().toNanos();
      while (!oldestFirst.isEmpty()
          && (oldestFirst.element().ended() || now - oldestFirst.element().due() > giveUp)) {
        oldestFirst.remove().giveUp();
      }
      client.dispatch();
      if (!sending() && oldestFirst.isEmpty()) {
        over.countDown();
      }
    }

    boolean sending() {
      // The first check always goes, so that no result is empty.
      return schedule.hasNext() && (schedule.peek() == 0 || !(stopped || interrupted()));
    }

    void ended(Check check) {
      long now = System.nanoTime();
      long due = check.due();
      tally.ended(
          check.part(),
          due - start,
          check.sentAt(now) - due,
          now - due,
          Ending.of(check, target.request().grpc(), expected));
    }
  }
}
