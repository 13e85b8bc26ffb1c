package dev.checkgate.check;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.function.BiConsumer;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.netty.resources.LoopResources;

/**
 * The event loops, each paired with a scheduler that runs on it. A check keeps to the loop of its
 * caller's connection, timers and validator call included, so it never waits for another thread.
 */
public final class EventLoops implements AutoCloseable {
  private final LoopResources resources;
  private final IdentityHashMap<EventLoop, Scheduler> schedulers = new IdentityHashMap<>();

  public EventLoops(String name, int count) {
    resources = LoopResources.create(name, count, true);
    for (var executor : resources.onServer(LoopResources.DEFAULT_NATIVE)) {
      schedulers.put((EventLoop) executor, Schedulers.fromExecutorService(executor));
    }
  }

  public LoopResources resources() {
    return resources;
  }

  public Scheduler schedulerOf(EventLoop loop) {
    return Objects.requireNonNull(schedulers.get(loop));
  }

  public void forEach(BiConsumer<EventLoop, Scheduler> action) {
    schedulers.forEach(action);
  }

  @Override
  public void close() {
    resources.disposeLater(Duration.ZERO, Duration.ofSeconds(1)).block();
  }
}
