package dev.checkgate.core.guard;

import static dev.checkgate.core.Health.HEALTHY;
import static dev.checkgate.core.guard.Checks.causeOf;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.core.limit.Ticket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.test.scheduler.VirtualTimeScheduler;

/** One permit, and the checks that want it. */
class GuardTest {
  private final VirtualTimeScheduler clock = VirtualTimeScheduler.create();
  private final Permits permits = new Permits("test", new FixedLimit(1), Checks.TIMEOUT);
  private Guard guard = Checks.unrated(permits, ofMillis(50));

  private CompletableFuture<Permit> ask() {
    return ask(Priority.NORMAL);
  }

  private CompletableFuture<Permit> ask(Priority priority) {
    return guard.acquire(Checks.deadline(clock), new Standing(priority, null)).toFuture();
  }

  private CompletableFuture<Permit> ask(Deadline deadline) {
    return guard.acquire(deadline, Standing.ORDINARY).toFuture();
  }

  private Deadline allowing(int millis) {
    return Checks.deadline(clock).atMost(millis * 1_000_000L);
  }

  private void answer(CompletableFuture<Permit> holder, int afterMillis) {
    clock.advanceTimeBy(ofMillis(afterMillis));
    assertThat(holder).isCompleted();
    holder.join().end(HEALTHY);
  }

  @Test
  void aCheckWaitsForAPermitThatComesBackOnlyOnce() {
    var first = ask();
    var second = ask();
    assertThat(permits.waiting()).isOne();
    answer(first, 20);
    first.join().cancel();
    assertThat(permits.inFlight()).isOne();
    answer(second, 0);
    assertThat(permits.inFlight()).isZero();
  }

  @Test
  void aLimitOfZeroEndsWithTimeThoughNoCallEnds() {
    permits.reconfigure(
        new Limit() {
          private double seconds;

          @Override
          public int limit() {
            return seconds > 0 && seconds < 1.03 ? 0 : 1;
          }

          @Override
          public void advance(double now) {
            seconds = now;
          }

          @Override
          public void end(Ticket call, Health health, double now) {
            seconds = now;
          }
        },
        Checks.TIMEOUT);
    answer(ask(), 1000);
    var waiter = ask();
    assertThat(waiter).isNotDone();
    answer(waiter, 50);
  }

  @Test
  void newCeilingsHoldWhileCallsKeepTheirPermits() {
    var random = new Random(1);
    guard = Checks.unrated(permits, Duration.ZERO);
    Queue<Permit> held = new ArrayDeque<>();
    for (int step = 0; step < 500; step++) {
      int ceiling = random.nextInt(1, 2 + step / 10);
      permits.reconfigure(new FixedLimit(ceiling), Checks.TIMEOUT);
      for (int i = random.nextInt(1 + held.size()); i > 0; i--) {
        held.remove().end(HEALTHY);
      }
      int before = held.size();
      for (int i = 0; i <= ceiling; i++) {
        ask().thenAccept(held::add);
      }
      assertThat(held.size()).isEqualTo(Math.max(before, ceiling)).isEqualTo(permits.inFlight());
    }
  }

  @Test
  void refusesAtTheEndOfTheWait() {
    ask();
    var waiting = ask();
    clock.advanceTimeBy(ofMillis(49));
    assertThat(waiting).isNotDone();
    clock.advanceTimeBy(ofMillis(1));
    assertThat(causeOf(waiting)).isEqualTo(Cause.CEILING);
  }

  @Test
  void refusesAtOnceWhenNoWaitIsAllowed() {
    guard = Checks.unrated(permits, Duration.ZERO);
    ask();
    assertThat(causeOf(ask())).isEqualTo(Cause.CEILING);
  }

  @Test
  void servesABurstInOrderButAnOverloadNewestFirst() {
    var burst = List.of(ask(), ask(), ask());
    answer(burst.get(0), 0);
    assertThat(burst.get(2)).isNotDone();
    clock.advanceTimeBy(ofMillis(50));
    var older = ask();
    var newest = ask();
    answer(burst.get(1), 0);
    assertThat(newest).isCompleted();
    assertThat(older).isNotDone();
  }

  @Test
  void aCheckThatCannotMakeItIsRefusedAtOnce() {
    answer(ask(), 150);
    ask();
    assertThat(causeOf(ask(allowing(100)))).isEqualTo(Cause.SHORT_DEADLINE);
    Deadline old = Checks.deadline(clock);
    clock.advanceTimeBy(ofMillis(200));
    assertThat(causeOf(ask(old))).isEqualTo(Cause.CEILING);
  }

  @Test
  void aHopelessCheckGetsAFreePermitOnlyWhilePermitsAreNotScarce() {
    var first = ask();
    clock.advanceTimeBy(ofMillis(150));
    var second = ask();
    answer(first, 0);
    answer(second, 150);
    assertThat(causeOf(ask(allowing(100)))).isEqualTo(Cause.SHORT_DEADLINE);
    clock.advanceTimeBy(ofMillis(300));
    assertThat(ask(allowing(100))).isCompleted();
  }

  @Test
  void aNewCheckCannotTakeThePermitOfOneThatIsOnItsWay() {
    var holder = ask();
    var normal = ask();
    var critical = ask(Priority.CRITICAL);
    // Inside a task, so that the one who is given the permit has not run yet.
    clock.schedule(
        () -> {
          holder.join().end(HEALTHY);
          ask();
        });
    assertThat(critical).isCompleted();
    assertThat(normal).isNotDone();
    assertThat(permits.waiting()).isEqualTo(2);
  }

  @Test
  void aPermitOnItsWayToACallerWhoLeavesGoesToTheNext() {
    var holder = ask();
    var leaving = ask();
    var next = ask();
    clock.schedule(
        () -> {
          holder.join().end(HEALTHY);
          leaving.cancel(true);
        });
    answer(next, 0);
    assertThat(permits.inFlight()).isZero();
  }

  @Test
  void underOverloadACheckWithNoChanceIsRefusedAtOnceAndABetterOneTakesAPlace() {
    answer(ask(), 50);
    ask();
    ask();
    clock.advanceTimeBy(ofMillis(50));
    // One wait serves about one check, and eight more may hope.
    var normal = Stream.generate(this::ask).limit(9).toList();
    assertThat(normal).noneMatch(CompletableFuture::isDone);
    assertThat(causeOf(ask(Priority.SHEDDABLE))).isEqualTo(Cause.CEILING);
    assertThat(ask(Priority.CRITICAL)).isNotDone();
    assertThat(normal).filteredOn(CompletableFuture::isDone).containsExactly(normal.get(0));
  }

  @Test
  void whileAClassIsBeingShedThoseBehindItDoNotWait() {
    Stream.generate(this::ask).limit(4).forEach(check -> assertThat(causeOf(check)).isNull());
    clock.advanceTimeBy(ofMillis(50));
    assertThat(ask()).isNotDone();
    assertThat(causeOf(ask(Priority.SHEDDABLE))).isEqualTo(Cause.CEILING);
  }

  @Test
  void aCallerWhoLeavesFreesItsPlace() {
    var holder = ask();
    ask().cancel(true);
    assertThat(permits.waiting()).isZero();
    var stays = ask();
    holder.join().cancel();
    assertThat(stays).isCompleted();
  }

  @Test
  void theQueueHasABound() {
    for (int i = 0; i <= 1000; i++) {
      ask();
    }
    assertThat(causeOf(ask())).isEqualTo(Cause.CEILING);
    assertThat(permits.waiting()).isEqualTo(1000);
  }
}
