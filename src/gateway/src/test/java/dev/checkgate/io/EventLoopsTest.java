package dev.checkgate.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoop;
import io.netty.channel.epoll.EpollIoHandle;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import reactor.core.scheduler.Scheduler;

class EventLoopsTest {
  @AutoClose private final EventLoops loops = new EventLoops("test", 1);
  private final EventLoop loop = loops.group().next();
  private final Scheduler scheduler = loops.schedulerOf(loop);

  @Test
  void aLoopIsBehindUntilItFindsNothingToDo() throws Exception {
    long behind =
        loop.submit(
                () -> {
                  long last = loops.behindNanos(scheduler);
                  for (long until = System.nanoTime() + 2_000_000;
                      System.nanoTime() - until < 0; ) {
                    last = loops.behindNanos(scheduler);
                  }
                  return Math.max(last, loops.behindNanos(scheduler));
                })
            .get();
    assertThat(behind).isGreaterThanOrEqualTo(1_000_000);
    await().until(() -> loop.submit(() -> loops.behindNanos(scheduler)).get() == 0);
  }

  @Test
  void whatIsReadAfterAStallIsAsOldAsTheStall() throws Exception {
    long stall = 400_000_000;
    // The loop never asked how far behind it was, as when the whole process is stopped.
    long behind =
        loop.submit(
                () -> {
                  long until = System.nanoTime() + stall;
                  for (long now = System.nanoTime(); now - until < 0; ) {
                    now = System.nanoTime();
                  }
                  return loops.behindNanos(scheduler);
                })
            .get();
    assertThat(behind).isGreaterThanOrEqualTo(stall - 50_000_000);
    await().until(() -> loop.submit(() -> loops.behindNanos(scheduler)).get() == 0);
  }

  @Test
  @EnabledOnOs(
      value = OS.LINUX,
      architectures = {"amd64", "aarch64"})
  void usesNativeEpoll() {
    assertThat(((IoEventLoop) loop).isCompatible(EpollIoHandle.class)).isTrue();
  }
}
