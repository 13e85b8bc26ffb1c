package dev.checkgate.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Cause;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Transport;
import dev.checkgate.limit.Limit;
import dev.checkgate.limit.Ticket;
import dev.checkgate.route.Stages;
import dev.checkgate.support.Calls;
import dev.checkgate.support.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.test.scheduler.VirtualTimeScheduler;

/** One route's stages on several threads, each with a virtual clock of its own. */
class SeveralLoopsTest {
  private static final int THREADS = 4;
  private static final int CEILING = 12;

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
  @ValueSource(ints = {1, 2})
  void everyCallIsCountedOnceAndEveryPermitComesBack(int seed) {
    var sent = new AtomicInteger();
    Transport validator =
        attempt -> {
          sent.incrementAndGet();
          return Mono.delay(Duration.ofMillis(3), attempt.call().deadline().loop())
              .thenReturn(Calls.OK);
        };
    var limit = new RestlessLimit();
    Group group = Calls.group(limit, validator, validator);
    Checker stages = Calls.stages(group, Duration.ZERO, Stages.Repeats.NEVER);
    Threads.together(
        THREADS,
        thread -> {
          var random = new Random(10L * seed + thread);
          var loop = VirtualTimeScheduler.create();
          for (int i = 0; i < 5000; i++) {
            Disposable check = stages.check(Calls.call(loop)).subscribe();
            loop.advanceTimeBy(Duration.ofMillis(random.nextInt(3)));
            if (random.nextInt(5) == 0) {
              check.dispose();
            }
          }
          loop.advanceTimeBy(Calls.SLA);
        });

    assertThat(limit.open).isEmpty();
    assertThat(limit.ended).isPositive().isGreaterThanOrEqualTo(sent.get());
    assertThat(group.members()).allMatch(member -> member.outstanding() == 0);
    assertThat(
            group.members().stream()
                .flatMap(member -> member.calls().values().stream())
                .mapToLong(count -> count)
                .sum())
        .isEqualTo(sent.get());
    assertThat(group.permits().inFlight()).isZero();

    var still = VirtualTimeScheduler.create();
    IntStream.range(0, 2 * CEILING).forEach(i -> stages.check(Calls.call(still)).subscribe());
    assertThat(group.permits().inFlight()).isEqualTo(limit.limit);
  }

  @Test
  void aCheckIsAnsweredWhileAnotherLoopIsInsideTheLimit() {
    List<Outcome> outcomes = new ArrayList<>();
    List<Runnable> onOtherLoop = new ArrayList<>();
    Limit limit =
        new Limit() {
          @Override
          public int limit() {
            return CEILING;
          }

          @Override
          public void begin(Ticket call) {
            if (!onOtherLoop.isEmpty()) {
              Runnable check = onOtherLoop.remove(0);
              Threads.together(1, thread -> check.run());
              assertThat(outcomes).hasSize(1);
            }
          }
        };
    Checker stages = Calls.stages(Calls.group(limit, attempt -> Mono.just(Calls.OK)), false);
    Runnable check =
        () -> stages.check(Calls.call(VirtualTimeScheduler.create())).subscribe(outcomes::add);
    onOtherLoop.add(check);
    check.run();
    assertThat(outcomes).containsExactly(Calls.OK, Calls.OK);
  }

  @Test
  void oneLoopHearsThatABreakerOpened() {
    Outcome failure = Cause.NO_CONNECTION.refusal();
    for (int round = 0; round < 100; round++) {
      var breaker = new Breaker("v");
      Breaker.Permit permit = breaker.tryAcquire(0);
      var opened = new AtomicInteger();
      Threads.together(
          THREADS,
          thread -> {
            for (long now = 0; now < 2_000_000_000; now += 1_000_000) {
              var change = breaker.record(permit, failure, Breaker.Alternative.NONE, now);
              opened.addAndGet(change == Breaker.Change.OPENED ? 1 : 0);
            }
          });
      assertThat(breaker.isClosed()).isFalse();
      assertThat(opened).hasValue(1);
    }
  }
}
