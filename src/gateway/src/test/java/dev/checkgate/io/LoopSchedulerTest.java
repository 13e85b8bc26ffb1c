package dev.checkgate.io;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.Wire;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Scheduler;

class LoopSchedulerTest {
  @AutoClose private final EventLoops loops = new EventLoops("timers", 1);
  private final Scheduler loop = loops.schedulerOf(loops.group().next());

  @Test
  void eachTimerFiresOnceAndNeverEarlyUnlessItIsCancelled() {
    var random = new Random(3);
    Queue<Integer> fired = new ConcurrentLinkedQueue<>();
    List<Integer> expected = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      int id = i;
      boolean cancelled = random.nextBoolean();
      // A cancelled timer far ahead must not hold up those that are set after it.
      long delay =
          cancelled && random.nextInt(20) == 0
              ? TimeUnit.HOURS.toNanos(1)
              : random.nextBoolean() ? 5_000_000 : random.nextInt(10_000_000);
      if (!cancelled) {
        expected.add(id);
      }
      loop.schedule(
          () -> {
            long dueAt = System.nanoTime() + delay;
            Disposable timer =
                loop.schedule(
                    () -> fired.add(System.nanoTime() - dueAt >= 0 ? id : -1), delay, NANOSECONDS);
            if (cancelled) {
              timer.dispose();
              timer.dispose();
            }
          },
          i * 20_000L,
          NANOSECONDS);
    }
    await().until(() -> fired.size() >= expected.size());
    assertThat(fired.stream().sorted()).containsExactlyElementsOf(expected);
  }

  @Test
  void whatArrivedWhileTheLoopWasBusyIsReadBeforeATimerWithoutDelay() throws Exception {
    Queue<String> order = new ConcurrentLinkedQueue<>();
    var reader =
        new SimpleChannelInboundHandler<ByteBuf>() {
          @Override
          protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
            order.add("read");
          }
        };
    try (var listener = Wire.listen()) {
      new Bootstrap()
          .group(loops.group())
          .channelFactory(EventLoops.sockets())
          .handler(reader)
          .connect(listener.getLocalSocketAddress())
          .sync();
      try (var peer = Wire.accept(listener)) {
        var step = new AtomicInteger();
        loop.schedule(
            () -> {
              step.set(1);
              while (step.get() == 1) {
                // Busy, since a loop may not block.
              }
              loop.schedule(() -> order.add("timer"), 0, NANOSECONDS);
            },
            1,
            MILLISECONDS);
        await().until(() -> step.get() == 1);
        peer.send("x");
        step.set(2);
        await().until(() -> order.size() == 2);
      }
    }
    assertThat(order).containsExactly("read", "timer");
  }

  @Test
  void aTimerThatFailsCancelsOrSetsAnotherLosesNoOther() {
    Queue<String> fired = new ConcurrentLinkedQueue<>();
    loop.schedule(
        () -> {
          var victim = Disposables.swap();
          loop.schedule(
              () -> {
                victim.dispose();
                loop.schedule(() -> fired.add("set later"), 20, MILLISECONDS);
                throw new IllegalStateException("on purpose");
              },
              1,
              MILLISECONDS);
          victim.update(loop.schedule(() -> fired.add("victim"), 1, MILLISECONDS));
          loop.schedule(() -> fired.add("next"), 1, MILLISECONDS);
        });
    await().until(() -> fired.size() == 2);
    assertThat(fired).containsExactly("next", "set later");
  }
}
