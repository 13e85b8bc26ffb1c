package dev.checkgate.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;
import reactor.test.scheduler.VirtualTimeScheduler;

class HandshakeQueueTest {
  private final VirtualTimeScheduler clock = VirtualTimeScheduler.create();
  private final List<String> greeted = new ArrayList<>();
  private long now;
  private long behindMillis;

  /** The virtual clock, on which each handshake has also taken 4 ms. */
  private final Scheduler loop =
      new Scheduler() {
        @Override
        public long now(TimeUnit unit) {
          return now;
        }

        @Override
        public Disposable schedule(Runnable task) {
          return clock.schedule(task);
        }

        @Override
        public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
          return clock.schedule(task, delay, unit);
        }

        @Override
        public Worker createWorker() {
          return clock.createWorker();
        }
      };

  private final HandshakeQueue queue = new HandshakeQueue(loop, () -> behindMillis * 1_000_000);

  /** Its stand-in for TLS answers once a full stop has come. */
  private EmbeddedChannel caller(String first) {
    var channel =
        new EmbeddedChannel(
            queue.newHandler(),
            new SimpleChannelInboundHandler<ByteBuf>() {
              @Override
              protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
                String text = bytes.toString(UTF_8);
                greeted.add(text);
                if (text.endsWith(".")) {
                  now += 4_000_000;
                  context.writeAndFlush(Unpooled.wrappedBuffer(new byte[1]));
                }
              }
            });
    return say(channel, first);
  }

  private static EmbeddedChannel say(EmbeddedChannel channel, String text) {
    channel.writeInbound(ByteBufUtil.writeUtf8(channel.alloc(), text));
    return channel;
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "10, 10", "5000, 36"})
  void theLoopIsLeftToChecksWhileItIsBehindButNotForEver(int behind, int pause) {
    behindMillis = behind;
    Stream.of("a.", "b.", "c.").forEach(this::caller);
    clock.advanceTimeBy(Duration.ofMillis(pause).minusNanos(1));
    assertThat(greeted).containsExactly("a.");
    clock.advanceTimeBy(Duration.ofMillis(pause).plusNanos(1));
    assertThat(greeted).containsExactly("a.", "b.", "c.");
  }

  @Test
  void behindALongQueueTheNewestGoesFirst() {
    Stream.of("a.", "b.", "c.").forEach(this::caller);
    now += 3_000_000_000L;
    caller("d.");
    clock.advanceTimeBy(Duration.ofSeconds(1));
    assertThat(greeted).containsExactly("a.", "d.", "c.", "b.");
  }

  @Test
  void aHelloInPartsWaitsAndWhatFollowsTheAnswerDoesNot() {
    var slow = caller("hel");
    clock.advanceTimeBy(Duration.ofSeconds(1));
    var first = caller("a.");
    say(say(slow, "l"), "o.");
    say(first, "request");
    assertThat(greeted).containsExactly("hel", "a.", "request");
    clock.advanceTimeBy(Duration.ofSeconds(1));
    assertThat(greeted).endsWith("lo.");
  }

  @Test
  void aCallerWhoLeavesOrSendsTooMuchCostsNoHandshake() {
    caller("a.");
    caller("gone.").close();
    var flood = caller("x".repeat(40_000));
    caller("b.");
    clock.advanceTimeBy(Duration.ofSeconds(1));
    assertThat(flood.isOpen()).isFalse();
    assertThat(greeted).containsExactly("a.", "b.");
  }
}
