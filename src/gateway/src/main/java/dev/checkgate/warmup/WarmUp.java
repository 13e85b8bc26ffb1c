package dev.checkgate.warmup;

import dev.checkgate.server.Readiness;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.SmartLifecycle;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Gets the JIT to compile the path of a check before {@code /healthz} says ok. */
public final class WarmUp implements SmartLifecycle {

  private final WarmUpRun run;
  private final Readiness readiness;
  private final CompletableFuture<Long> answered = new CompletableFuture<>();
  private volatile boolean running;

  public WarmUp(WarmUpRun run, Readiness readiness) {
    this.run = run;
    this.readiness = readiness;
  }

  /** Waits until the gateway is ready, and returns how many checks the warm-up had answered. */
  public long await() {
    return answered.join();
  }

  /** In the background, so that SIGTERM need not wait for it. */
  @Override
  public void start() {
    running = true;
    Duration time = run.real().properties().warmUp();
    Mono.fromCallable(() -> time.isZero() ? 0 : run.run(time, () -> !running))
        .subscribeOn(Schedulers.boundedElastic())
        .doOnNext(count -> readiness.enter(Readiness.Phase.READY))
        .subscribe(answered::complete, answered::completeExceptionally);
  }

  @Override
  public void stop() {
    running = false;
    answered.exceptionally(failure -> 0L).join();
  }

  @Override
  public boolean isRunning() {
    return running;
  }
}
