package dev.checkgate.admission;

import static dev.checkgate.support.Calls.OK;
import static dev.checkgate.support.Calls.call;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Priority;
import dev.checkgate.check.Standing;
import dev.checkgate.check.Timeline;
import dev.checkgate.limit.FixedLimit;
import dev.checkgate.support.Calls;
import dev.checkgate.support.HeldChecker;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.scheduler.VirtualTimeScheduler;

class BulkheadStageTest {
  private final VirtualTimeScheduler loop = VirtualTimeScheduler.create();
  private final HeldChecker next = new HeldChecker();
  private final Permits permits = new Permits("default", new FixedLimit(1), Calls.TIMEOUT);
  private final WaitQueue queue = new WaitQueue(permits);
  private final BulkheadStage stage = stage(ofMillis(50), next);

  private BulkheadStage stage(Duration maxWait, Checker inner) {
    return new BulkheadStage(permits, queue, maxWait, Outcome.Source.VALIDATOR, inner);
  }

  private CompletableFuture<Outcome> send(Call call) {
    return stage.check(call).toFuture();
  }

  @Test
  void aCheckWaitsForAPermitAndTheWaitIsRecorded() {
    send(call(loop));
    var timeline = new Timeline(loop);
    var outcome = stage.check(call(loop)).contextWrite(timeline::addTo).toFuture();
    loop.advanceTimeBy(ofMillis(20));
    assertThat(queue.size()).isOne();

    next.end(0, OK);
    next.end(1, OK);
    assertThat(outcome).isCompletedWithValue(OK);
    assertThat(timeline.queueNanos()).isEqualTo(ofMillis(20).toNanos());
    assertThat(permits.inFlight()).isZero();
  }

  @Test
  void newCeilingsHoldWhileCallsKeepTheirPermits() {
    var random = new Random(1);
    var unqueued = stage(Duration.ZERO, next);
    int ended = 0;
    for (int step = 0; step < 500; step++) {
      int ceiling = random.nextInt(1, 2 + step / 10);
      permits.reconfigure(new FixedLimit(ceiling), Calls.TIMEOUT);
      for (int i = random.nextInt(1 + next.calls.size() - ended); i > 0; i--) {
        next.end(ended++, OK);
      }
      int held = next.calls.size() - ended;
      for (int i = 0; i <= ceiling; i++) {
        unqueued.check(call(loop)).subscribe();
      }
      assertThat(next.calls.size() - ended)
          .isEqualTo(Math.max(held, ceiling))
          .isEqualTo(permits.inFlight());
    }
  }

  @Test
  void refusesAtTheEndOfTheWait() {
    send(call(loop));
    CompletableFuture<Outcome> outcome = send(call(loop));
    loop.advanceTimeBy(ofMillis(49));
    assertThat(outcome).isNotDone();
    loop.advanceTimeBy(ofMillis(1));
    assertThat(Calls.causeOf(outcome)).isEqualTo(Cause.CEILING);
    assertThat(next.calls).hasSize(1);
  }

  @Test
  void refusesAtOnceWhenNoWaitIsAllowed() {
    BulkheadStage strict = stage(Duration.ZERO, next);
    strict.check(call(loop)).subscribe();
    assertThat(Calls.causeOf(strict.check(call(loop)).toFuture())).isEqualTo(Cause.CEILING);
  }

  @Test
  void servesABurstInOrderButAnOverloadNewestFirst() {
    List<Call> burst = List.of(call(loop), call(loop), call(loop));
    burst.forEach(this::send);
    next.end(0, OK);
    assertThat(next.calls.get(1)).isSameAs(burst.get(1));

    loop.advanceTimeBy(ofMillis(50));
    Call newest = call(loop);
    send(call(loop));
    send(newest);
    next.end(1, OK);
    assertThat(next.calls.get(2)).isSameAs(newest);
  }

  @Test
  void aCheckThatCannotMakeItIsRefusedAtOnce() {
    send(call(loop));
    loop.advanceTimeBy(ofMillis(150));
    next.end(0, OK);
    send(call(loop));

    assertThat(Calls.causeOf(send(call(loop, "", 100)))).isEqualTo(Cause.SHORT_DEADLINE);
    Call old = call(loop);
    loop.advanceTimeBy(ofMillis(200));
    assertThat(Calls.causeOf(send(old))).isEqualTo(Cause.CEILING);
  }

  @Test
  void aHopelessCheckGetsAFreePermitOnlyWhilePermitsAreNotScarce() {
    send(call(loop));
    loop.advanceTimeBy(ofMillis(150));
    send(call(loop));
    next.end(0, OK);
    loop.advanceTimeBy(ofMillis(150));
    next.end(1, OK);

    assertThat(Calls.causeOf(send(call(loop, "", 100)))).isEqualTo(Cause.SHORT_DEADLINE);

    loop.advanceTimeBy(ofMillis(300));
    send(call(loop, "", 100));
    assertThat(next.calls).hasSize(3);
  }

  @Test
  void theBulkheadOperatorDecidesAndAWokenCheckThatLosesItsPermitKeepsItsTurn() {
    var rival = Mono.<Outcome>never().transform(permits.operator());
    Disposable taken = rival.subscribe();
    List<Call> burst = List.of(call(loop), call(loop));
    burst.forEach(this::send);
    assertThat(next.calls).isEmpty();

    // The first is woken, but the permit is gone again before it runs.
    loop.schedule(
        () -> {
          taken.dispose();
          queue.wakeNext();
          send(call(loop));
        });
    assertThat(queue.size()).isEqualTo(2);
    next.end(0, OK);
    assertThat(next.calls.get(1)).isSameAs(burst.get(0));
  }

  @Test
  void aNewCheckCannotTakeThePermitOfOneThatIsBeingWoken() {
    var rival = Mono.<Outcome>never().transform(permits.operator()).subscribe();
    Call critical = Calls.from(new Standing(Priority.CRITICAL, null), call(loop));
    send(call(loop));
    send(critical);
    loop.schedule(
        () -> {
          rival.dispose();
          queue.wakeNext();
          send(call(loop));
        });
    assertThat(next.calls).containsExactly(critical);
  }

  @Test
  void underOverloadACheckWithNoChanceIsRefusedAtOnceAndABetterOneTakesAPlace() {
    send(call(loop));
    loop.advanceTimeBy(ofMillis(50));
    next.end(0, OK);
    send(call(loop));
    send(call(loop));
    loop.advanceTimeBy(ofMillis(50));
    // One wait serves about one check, and eight more may hope.
    var normal = Stream.generate(() -> send(call(loop))).limit(9).toList();
    assertThat(normal).noneMatch(CompletableFuture::isDone);

    assertThat(Calls.causeOf(send(Calls.from(new Standing(Priority.SHEDDABLE, null), call(loop)))))
        .isEqualTo(Cause.CEILING);
    assertThat(send(Calls.from(new Standing(Priority.CRITICAL, null), call(loop)))).isNotDone();
    assertThat(normal).filteredOn(CompletableFuture::isDone).containsExactly(normal.get(0));
  }

  @Test
  void whileAClassIsBeingShedThoseBehindItDoNotWait() {
    Stream.generate(() -> send(call(loop)))
        .limit(4)
        .forEach(outcome -> assertThat(outcome).isNotDone());
    loop.advanceTimeBy(ofMillis(50));
    assertThat(send(call(loop))).isNotDone();
    assertThat(Calls.causeOf(send(Calls.from(new Standing(Priority.SHEDDABLE, null), call(loop)))))
        .isEqualTo(Cause.CEILING);
  }

  @Test
  void aCallerWhoLeavesFreesItsPlaceOrItsPermit() {
    Disposable inside = stage.check(call(loop)).subscribe();
    stage.check(call(loop)).subscribe().dispose();
    assertThat(queue.size()).isZero();

    Call stays = call(loop);
    send(stays);
    inside.dispose();
    assertThat(next.cancelled).isOne();
    assertThat(next.calls).hasSize(2).last().isSameAs(stays);
  }

  @Test
  void aBugInTheNextStageFreesThePermit() {
    BulkheadStage broken =
        stage(
            ofMillis(50),
            call -> {
              throw new IllegalStateException();
            });
    for (int i = 0; i < 2; i++) {
      StepVerifier.create(broken.check(call(loop))).verifyError(IllegalStateException.class);
    }
    assertThat(permits.inFlight()).isZero();
  }

  @Test
  void theQueueHasABound() {
    for (int i = 0; i <= 1000; i++) {
      send(call(loop));
    }
    assertThat(Calls.causeOf(send(call(loop)))).isEqualTo(Cause.CEILING);
    assertThat(queue.size()).isEqualTo(1000);
  }

  @Test
  void severalLoopsNeverPassTheCeilingAndLeaveEveryPermitFree() throws InterruptedException {
    var shared = new Permits("default", new FixedLimit(5), Calls.TIMEOUT);
    var waiting = new WaitQueue(shared);
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger peak = new AtomicInteger();
    var busy =
        new BulkheadStage(
            shared,
            waiting,
            ofMillis(2),
            Outcome.Source.VALIDATOR,
            call -> {
              // Counted here, apart from the bulkhead, and given back before the permit is.
              peak.accumulateAndGet(inside.incrementAndGet(), Math::max);
              return Mono.using(
                  () -> call,
                  held ->
                      Mono.delay(Duration.ofNanos(500_000), call.deadline().loop()).thenReturn(OK),
                  held -> inside.decrementAndGet());
            });
    List<Scheduler> loops = List.of(Schedulers.newSingle("a"), Schedulers.newSingle("b"));
    CountDownLatch ended = new CountDownLatch(4000);
    Random random = new Random(1);
    try {
      for (int i = 0; i < 4000; i++) {
        Scheduler own = loops.get(i % 2);
        long leavesAfter = random.nextInt(4000);
        var standing =
            new Standing(List.of(Priority.values()).get(random.nextInt(3)), "" + random.nextInt(4));
        Runnable caller =
            () -> {
              Disposable check =
                  busy.check(Calls.from(standing, call(own)))
                      .doFinally(s -> ended.countDown())
                      .subscribe();
              own.schedule(check::dispose, leavesAfter, MICROSECONDS);
            };
        own.schedule(caller, i * 50L, MICROSECONDS);
      }
      assertThat(ended.await(60, TimeUnit.SECONDS)).isTrue();
      Awaitility.await().until(() -> inside.get() + shared.inFlight() + waiting.size() == 0);
      assertThat(peak.get()).isEqualTo(5);

      for (int i = 0; i < 5; i++) {
        busy.check(call(loop)).subscribe();
      }
      Awaitility.await().until(() -> shared.inFlight() == 5);
    } finally {
      loops.forEach(Scheduler::dispose);
    }
  }
}
