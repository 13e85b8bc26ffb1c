package dev.checkgate.core.guard;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.core.Health;
import dev.checkgate.core.Priority;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.Standing;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.core.limit.Ticket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.test.scheduler.VirtualTimeScheduler;

/** A check is asked for, woken, timed, cancelled and ended on whichever threads. */
class SeveralThreadsTest {
  private static final int THREADS = 4;
  private static final int CEILING = 12;

  @AutoClose("dispose")
  private final Scheduler pool = Schedulers.newParallel("checks", THREADS);

  /** Moves with every call, and is not thread-safe. */
  private static final class RestlessLimit implements Limit {
    final Set<Ticket> open = new HashSet<>();
    int limit = CEILING;
    int ended;

    @Override
    public int limit() {
      return limit;
    }

    @Override
    public void begin(Ticket call) {
      open.add(call);
    }

    @Override
    public void end(Ticket call, Health health, double now) {
      ended += open.remove(call) ? 1 : 0;
      limit = CEILING - ended % 8;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void everyPermitComesBackAndEveryCallIsLearntFromOnce(int seed) {
    var limit = new RestlessLimit();
    var permits = new Permits("test", limit, Checks.TIMEOUT);
    Guard guard = Checks.unrated(permits, Duration.ofMillis(2));
    var over = new AtomicInteger();
    Mono<Long> call = Mono.delay(Duration.ofNanos(300_000), pool);
    Threads.together(
        THREADS,
        thread -> {
          var random = new Random(10L * seed + thread);
          for (int i = 0; i < 1500; i++) {
            var standing =
                new Standing(
                    List.of(Priority.values()).get(random.nextInt(3)),
                    random.nextBoolean() ? null : "" + random.nextInt(4));
            Disposable check =
                Mono.usingWhen(
                        guard.acquire(Checks.deadline(pool), standing),
                        permit -> call.doOnNext(answer -> permit.end(Health.HEALTHY)),
                        permit -> Mono.fromRunnable(permit::cancel))
                    .onErrorComplete(RefusedException.class)
                    .doFinally(signal -> over.incrementAndGet())
                    .subscribe();
            pool.schedule(check::dispose, random.nextInt(3000), MICROSECONDS);
            LockSupport.parkNanos(20_000);
          }
        });
    await()
        .untilAsserted(
            () ->
                assertThat(List.of(over.get(), permits.inFlight(), permits.waiting()))
                    .containsExactly(THREADS * 1500, 0, 0));

    await().until(limit.open::isEmpty);
    assertThat(limit.ended).isGreaterThan(100);
    var still = VirtualTimeScheduler.create();
    IntStream.range(0, 2 * CEILING)
        .forEach(i -> guard.acquire(Checks.deadline(still), Standing.ORDINARY).toFuture());
    assertThat(permits.inFlight()).isEqualTo(limit.limit);
  }

  @Test
  void noMoreThanTheCeilingHoldAPermitAtOnce() {
    var permits = new Permits("test", new RestlessLimit(), Checks.TIMEOUT);
    Guard guard = Checks.unrated(permits, Duration.ZERO);
    var inside = new AtomicInteger();
    Threads.together(
        THREADS,
        thread -> {
          List<Permit> held = new ArrayList<>();
          for (int i = 0; i < 20_000; i++) {
            var permit = guard.acquire(Checks.deadline(pool), Standing.ORDINARY).toFuture();
            if (!permit.isCompletedExceptionally()) {
              held.add(permit.join());
              assertThat(inside.incrementAndGet()).isLessThanOrEqualTo(CEILING);
            } else if (!held.isEmpty()) {
              inside.decrementAndGet();
              held.remove(0).end(Health.HEALTHY);
            }
          }
          inside.addAndGet(-held.size());
          held.forEach(Permit::cancel);
        });
    assertThat(permits.inFlight()).isZero();
  }

  @Test
  void aCheckIsAdmittedWhileAnotherThreadIsInsideTheLimit() {
    List<Runnable> onOtherThread = new ArrayList<>();
    List<Thread> admitted = new ArrayList<>();
    Limit limit =
        new Limit() {
          @Override
          public int limit() {
            return CEILING;
          }

          @Override
          public void begin(Ticket call) {
            if (!onOtherThread.isEmpty()) {
              Runnable check = onOtherThread.remove(0);
              Threads.together(1, thread -> check.run());
            }
          }
        };
    Guard guard = Checks.unrated(new Permits("test", limit, Checks.TIMEOUT), Duration.ZERO);
    Runnable check =
        () ->
            guard
                .acquire(Checks.deadline(pool), Standing.ORDINARY)
                .subscribe(permit -> admitted.add(Thread.currentThread()));
    onOtherThread.add(check);
    check.run();
    assertThat(admitted).hasSize(2).last().isEqualTo(Thread.currentThread());
  }

  @Test
  void anOpenBreakerAllowsOneTrialAtATime() {
    for (int round = 0; round < 50; round++) {
      var breaker = new Breaker("v");
      for (long now = 0; breaker.isClosed(); now += 100_000_000) {
        breaker.end(Breaker.Pass.ORDINARY, Health.FAILED, false, Breaker.Alternative.NONE, now);
      }
      var trials = new AtomicInteger();
      Threads.together(
          THREADS,
          thread ->
              trials.addAndGet(
                  breaker.tryPass(Checks.deadline(pool), Long.MAX_VALUE / 2) == Breaker.Pass.TRIAL
                      ? 1
                      : 0));
      assertThat(trials).hasValue(1);
    }
  }
}
