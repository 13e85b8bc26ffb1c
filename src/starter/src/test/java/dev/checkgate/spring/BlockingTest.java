package dev.checkgate.spring;

import static dev.checkgate.spring.Fixtures.assertRefused;
import static dev.checkgate.spring.Fixtures.count;
import static dev.checkgate.spring.Fixtures.counted;
import static dev.checkgate.spring.Fixtures.guard;
import static dev.checkgate.spring.Fixtures.inFlight;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.checkgate.core.Cause;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.metrics.Result.Kind;
import java.io.IOException;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Blocking code on real threads. No assertion depends on how fast the machine is. */
class BlockingTest {
  private static String hang() throws InterruptedException {
    new CountDownLatch(1).await();
    return "never";
  }

  @Test
  void itRunsOnTheCallersThreadAndPassesOnACheckedException() {
    Guard guard = guard("sla=1m");
    assertThat(guard.call(Thread::currentThread)).isSameAs(Thread.currentThread());
    assertThat(guard.<String, RuntimeException>call(() -> null)).isNull();
    var own = new IOException();
    assertThatThrownBy(
            () ->
                guard.call(
                    () -> {
                      throw own;
                    }))
        .isSameAs(own);
    assertThat(inFlight(guard)).isZero();
    assertThat(counted(guard)).isEqualTo(3);
  }

  @Test
  void itIsInterruptedAtTheTimeoutAndLeavesNoInterrupt() {
    Guard guard = guard("sla=1m", "timeout=20ms");
    assertRefused(catchThrowable(() -> guard.call(BlockingTest::hang)), Cause.NO_ANSWER);
    assertThat(Thread.interrupted()).isFalse();
    assertThat(inFlight(guard)).isZero();
  }

  @Test
  void whatCodeReturnsOnceInterruptedIsNotTakenForAnAnswer() {
    Guard guard = guard("sla=1m", "timeout=20ms");
    Throwable error =
        catchThrowable(
            () ->
                guard.call(
                    () -> {
                      while (!Thread.currentThread().isInterrupted()) {
                        LockSupport.park();
                      }
                      return "approved by default";
                    }));
    assertRefused(error, Cause.NO_ANSWER);
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void somebodyElsesInterruptStays() {
    Guard guard = guard("sla=1m", "timeout=20ms");
    Throwable error =
        catchThrowable(
            () ->
                guard.call(
                    () -> {
                      Thread.currentThread().interrupt();
                      while (inFlight(guard) > 0) {
                        Thread.onSpinWait();
                      }
                      return "late";
                    }));
    assertThat(Thread.interrupted()).isTrue();
    assertRefused(error, Cause.NO_ANSWER);
  }

  @Test
  void anInterruptEndsTheWaitForAPermit() {
    Guard guard = guard("sla=1m", "bulkhead.max-concurrent=1");
    Disposable holder = guard.protect(Mono.never()).subscribe();
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> guard.call(() -> "never")).isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    holder.dispose();
    assertThat(inFlight(guard)).isZero();
    assertThat(guard.protection().permits().waiting()).isZero();
  }

  @Test
  void codeThatIgnoresItsInterruptCannotTakeEveryThread() {
    Guard guard = guard("sla=1m", "timeout=20ms", "bulkhead.max-concurrent=1");
    var stuck = new Semaphore(0);
    var first =
        CompletableFuture.supplyAsync(
            () ->
                catchThrowable(
                    () ->
                        guard.call(
                            () -> {
                              stuck.acquireUninterruptibly();
                              return "late";
                            })));
    await().until(() -> count(guard, Kind.REFUSED) == 1 && inFlight(guard) == 0);
    await()
        .untilAsserted(
            () -> assertRefused(catchThrowable(() -> guard.call(() -> "second")), Cause.CEILING));
    stuck.release();
    assertRefused(first.join(), Cause.NO_ANSWER);
  }

  /** Answers, errors, cancels and timeouts all fall at about the same moment. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void eachCallEndsOnceWhateverRaces(int seed) {
    Guard guard =
        guard(
            "sla=1m",
            "timeout=1ms",
            "bulkhead.max-concurrent=3",
            "bulkhead.max-wait=1ms",
            "rate-limit.per-second=10000000");
    int threads = 4;
    long calls = 400;
    var leftInterrupted = new AtomicInteger();
    Flux.range(0, threads)
        .flatMap(
            thread ->
                Mono.fromRunnable(
                        () -> {
                          var random = new Random(31L * seed + thread);
                          for (int i = 0; i < calls; i++) {
                            race(guard, random);
                            leftInterrupted.addAndGet(Thread.interrupted() ? 1 : 0);
                          }
                        })
                    .subscribeOn(Schedulers.boundedElastic()))
        .blockLast();
    await().until(() -> counted(guard) >= threads * calls && inFlight(guard) == 0);
    assertThat(counted(guard)).isEqualTo(threads * calls);
    assertThat(leftInterrupted).hasValue(0);
  }

  private static void race(Guard guard, Random random) {
    long nanos = random.nextInt(1_500_000);
    if (random.nextBoolean()) {
      try {
        guard.call(
            () -> {
              LockSupport.parkNanos(nanos);
              return "done";
            });
      } catch (RefusedException expected) {
        // It has been counted.
      }
    } else {
      Disposable call =
          guard.protect(Mono.delay(Duration.ofNanos(nanos))).subscribe(value -> {}, error -> {});
      LockSupport.parkNanos(random.nextInt(1_000_000));
      call.dispose();
    }
  }
}
