package dev.checkgate.admission;

import static dev.checkgate.support.HeldChecker.OK;
import static dev.checkgate.support.HeldChecker.call;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Call;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import dev.checkgate.support.HeldChecker;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.scheduler.VirtualTimeScheduler;

class WaitingRoomTest {
  private final VirtualTimeScheduler loop = VirtualTimeScheduler.create();
  private final HeldChecker next = new HeldChecker();
  private final Slots slots = new Slots(1, false, false);
  private final WaitingRoom room = new WaitingRoom(slots, ofMillis(50), next);

  private CompletableFuture<Outcome> send(Call call) {
    return room.check(call).toFuture();
  }

  private static Reason reason(CompletableFuture<Outcome> outcome) {
    assertThat(outcome).isDone();
    return ((Outcome.Refused) outcome.join()).reason();
  }

  @Test
  void aCheckWaitsForASlotAndTheWaitIsTraced() {
    send(call(loop));
    Call second = call(loop);
    CompletableFuture<Outcome> outcome = send(second);
    loop.advanceTimeBy(ofMillis(20));
    assertThat(room.waiting()).isOne();

    next.end(0, OK);
    next.end(1, OK);
    assertThat(outcome).isCompletedWithValue(OK);
    assertThat(second.trace().queueNanos()).isEqualTo(ofMillis(20).toNanos());
    assertThat(slots.inFlight()).isZero();
  }

  @Test
  void refusesAtTheEndOfTheWait() {
    send(call(loop));
    CompletableFuture<Outcome> outcome = send(call(loop));
    loop.advanceTimeBy(ofMillis(49));
    assertThat(outcome).isNotDone();
    loop.advanceTimeBy(ofMillis(1));
    assertThat(reason(outcome)).isEqualTo(Reason.OVERLOADED);
    assertThat(next.calls).hasSize(1);
  }

  @Test
  void refusesAtOnceWhenNoWaitIsAllowed() {
    WaitingRoom strict = new WaitingRoom(slots, Duration.ZERO, next);
    strict.check(call(loop)).subscribe();
    assertThat(reason(strict.check(call(loop)).toFuture())).isEqualTo(Reason.OVERLOADED);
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

    Deadline hurried = call(loop).deadline().atMost(ofMillis(100).toNanos());
    assertThat(reason(send(call(hurried)))).isEqualTo(Reason.TIMEOUT);
    Call old = call(loop);
    loop.advanceTimeBy(ofMillis(200));
    assertThat(reason(send(old))).isEqualTo(Reason.OVERLOADED);
  }

  @Test
  void aHopelessCheckGetsAFreeSlotOnlyWhileSlotsAreNotScarce() {
    send(call(loop));
    loop.advanceTimeBy(ofMillis(150));
    send(call(loop));
    next.end(0, OK);
    loop.advanceTimeBy(ofMillis(150));
    next.end(1, OK);
    long hurried = ofMillis(100).toNanos();
    assertThat(reason(send(call(call(loop).deadline().atMost(hurried))))).isEqualTo(Reason.TIMEOUT);

    loop.advanceTimeBy(ofMillis(300));
    send(call(call(loop).deadline().atMost(hurried)));
    assertThat(next.calls).hasSize(3);
  }

  @Test
  void aBlockingChecksOwnRefusalsDoNotLowerTheLimit() {
    Slots adaptive = new Slots(100, true, true);
    Call validated = call(loop);
    validated.trace().called("validator", 0);
    adaptive.record(validated, Health.HEALTHY, validated.deadline().now(), 10);
    for (int i = 0; i < 50; i++) {
      loop.advanceTimeBy(ofMillis(10));
      Call throttled = call(loop);
      adaptive.record(throttled, Health.OVERLOADED, throttled.deadline().now(), 10);
    }
    assertThat(adaptive.limit()).isEqualTo(100);
  }

  @Test
  void aCallerWhoLeavesFreesTheSeatOrTheSlot() {
    Disposable inside = room.check(call(loop)).subscribe();
    room.check(call(loop)).subscribe().dispose();
    assertThat(room.waiting()).isZero();

    Call stays = call(loop);
    send(stays);
    inside.dispose();
    assertThat(next.cancelled).isOne();
    assertThat(next.calls).hasSize(2).last().isSameAs(stays);
  }

  @Test
  void aBugInTheNextStageFreesTheSlot() {
    WaitingRoom broken =
        new WaitingRoom(
            slots,
            ofMillis(50),
            call -> {
              throw new IllegalStateException();
            });
    for (int i = 0; i < 2; i++) {
      StepVerifier.create(broken.check(call(loop))).verifyError(IllegalStateException.class);
    }
    assertThat(slots.inFlight()).isZero();
  }

  @Test
  void theRoomHasABound() {
    for (int i = 0; i <= 1000; i++) {
      send(call(loop));
    }
    assertThat(reason(send(call(loop)))).isEqualTo(Reason.OVERLOADED);
    assertThat(room.waiting()).isEqualTo(1000);
  }

  @Test
  void severalLoopsNeverPassTheCeilingAndLeaveEverySlotFree() throws InterruptedException {
    Slots shared = new Slots(5, false, false);
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger peak = new AtomicInteger();
    WaitingRoom busy =
        new WaitingRoom(
            shared,
            ofMillis(2),
            call -> {
              peak.accumulateAndGet(shared.inFlight(), Math::max);
              inside.incrementAndGet();
              return Mono.delay(Duration.ofNanos(50_000), call.deadline().loop())
                  .thenReturn(OK)
                  .doFinally(signal -> inside.decrementAndGet());
            });
    List<Scheduler> loops = List.of(Schedulers.newSingle("a"), Schedulers.newSingle("b"));
    CountDownLatch ended = new CountDownLatch(4000);
    Random random = new Random(1);
    try {
      for (int i = 0; i < 4000; i++) {
        Scheduler own = loops.get(i % 2);
        long leavesAfter = random.nextInt(4000);
        Runnable caller =
            () -> {
              Disposable check =
                  busy.check(call(own)).doFinally(s -> ended.countDown()).subscribe();
              own.schedule(check::dispose, leavesAfter, MICROSECONDS);
            };
        own.schedule(caller, i * 50L, MICROSECONDS);
      }
      assertThat(ended.await(60, TimeUnit.SECONDS)).isTrue();
      Awaitility.await().until(() -> inside.get() + shared.inFlight() + busy.waiting() == 0);
      assertThat(peak.get()).isBetween(1, 5);

      for (int i = 0; i < 5; i++) {
        busy.check(call(loop)).subscribe();
      }
      Awaitility.await().until(() -> shared.inFlight() == 5);
    } finally {
      loops.forEach(Scheduler::dispose);
    }
  }
}
