package dev.checkgate.spring;

import static dev.checkgate.spring.Fixtures.assertRefused;
import static dev.checkgate.spring.Fixtures.count;
import static dev.checkgate.spring.Fixtures.counted;
import static dev.checkgate.spring.Fixtures.guard;
import static dev.checkgate.spring.Fixtures.inFlight;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.core.Priority;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.metrics.Result.Kind;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;
import reactor.test.scheduler.VirtualTimeScheduler;
import reactor.util.context.Context;

/** Any Mono under a guard, on virtual time. */
class MonoTest {
  private VirtualTimeScheduler time;
  private final List<Object> signals = new ArrayList<>();

  @BeforeEach
  void useVirtualTime() {
    time = VirtualTimeScheduler.getOrSet();
  }

  @AfterEach
  void useRealTime() {
    VirtualTimeScheduler.reset();
  }

  private Disposable run(Guard guard, Mono<?> source) {
    return guard.protect(source).subscribe(signals::add, signals::add);
  }

  private static Mono<String> after(long millis, String value) {
    return Mono.delay(Duration.ofMillis(millis)).thenReturn(value);
  }

  private void pass(long millis) {
    time.advanceTimeBy(Duration.ofMillis(millis));
  }

  @Test
  void aValueAnEmptySourceAndTheContextPassThrough() {
    Guard guard = guard();
    StepVerifier.create(
            guard
                .protect(Mono.deferContextual(context -> Mono.just(context.<String>get("user"))))
                .contextWrite(Context.of("user", "ada")))
        .expectNext("ada")
        .verifyComplete();
    StepVerifier.create(Mono.empty().transformDeferred(guard::protect)).verifyComplete();
    assertThat(count(guard, Kind.ON_TIME)).isEqualTo(2);
    assertThat(inFlight(guard)).isZero();
  }

  @Test
  void theContextSurvivesAWait() {
    Guard guard = guard("bulkhead.max-concurrent=1");
    run(guard, after(20, "first"));
    guard
        .protect(Mono.deferContextual(context -> Mono.just(context.<String>get("user"))))
        .contextWrite(Context.of("user", "ada"))
        .subscribe(signals::add);
    pass(20);
    assertThat(signals).containsExactlyInAnyOrder("first", "ada");
  }

  @Test
  void aSourceIsCancelledAtItsTimeout() {
    Guard guard = guard();
    var cancelled = new AtomicBoolean();
    run(guard, Mono.never().doOnCancel(() -> cancelled.set(true)));
    pass(249);
    assertThat(signals).isEmpty();
    pass(1);
    assertRefused((Throwable) signals.get(0), Cause.NO_ANSWER);
    assertThat((Throwable) signals.get(0)).hasMessage("Guard g: No answer came in time.");
    assertThat(cancelled).isTrue();
    assertThat(inFlight(guard)).isZero();
  }

  @Test
  void aShorterDeadlineEndsACallBeforeEarlierOnesAndALongerOneChangesNothing() {
    Guard guard = guard();
    run(guard.withDeadline(Duration.ofDays(1_000_000)), Mono.never());
    run(guard.withDeadline(Duration.ofMillis(50)), Mono.never());
    pass(40);
    assertRefused((Throwable) signals.get(0), Cause.SHORT_DEADLINE);
    pass(210);
    assertRefused((Throwable) signals.get(1), Cause.NO_ANSWER);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -1, Long.MIN_VALUE})
  void aDeadlineThatHasPassedMakesNoCall(long seconds) {
    run(guard().withDeadline(Duration.ofSeconds(seconds)), Mono.just("called"));
    assertRefused((Throwable) signals.get(0), Cause.SHORT_DEADLINE);
  }

  @Test
  void aCallWaitsBrieflyForAPermitAndCriticalOnesGoFirst() {
    Guard guard = guard("bulkhead.max-concurrent=1");
    run(guard, after(10, "first"));
    run(guard.withPriority(Priority.SHEDDABLE), after(1, "sheddable"));
    run(guard.withPriority(Priority.CRITICAL), after(100, "critical"));
    pass(200);
    assertRefused((Throwable) signals.remove(1), Cause.CEILING);
    assertThat(signals).containsExactly("first", "critical");
  }

  @Test
  void aQuietCallerGoesBeforeAFlood() {
    Guard guard = guard("bulkhead.max-concurrent=1");
    for (int i = 0; i < 20; i++) {
      run(guard.withCaller("flood"), after(10, "flood"));
    }
    run(guard.withCaller("quiet"), after(10, "quiet"));
    pass(30);
    assertThat(signals).contains("quiet");
  }

  @Test
  void theRateLimitRefusesAtOnce() {
    Guard guard = guard("rate-limit.per-second=1", "rate-limit.burst=2");
    Stream.of("a", "b", "c").forEach(each -> run(guard, Mono.just(each)));
    assertRefused((Throwable) signals.remove(2), Cause.RATE_LIMIT);
    assertThat(signals).containsExactly("a", "b");
  }

  @Test
  void aCancelGivesThePermitBackWhetherTheCallWaitsOrRuns() {
    Guard guard = guard("bulkhead.max-concurrent=1");
    Disposable running = run(guard, Mono.never());
    run(guard, Mono.just("never called")).dispose();
    running.dispose();
    pass(1000);
    assertThat(signals).isEmpty();
    assertThat(inFlight(guard)).isZero();
    assertThat(count(guard, Kind.ABANDONED)).isEqualTo(2).isEqualTo(counted(guard));
  }

  @Test
  void theApplicationsOwnExceptionsPassUnchangedAndOpenNoBreaker() {
    Guard guard = guard();
    List<RuntimeException> own =
        List.of(
            new IllegalArgumentException("no such order"),
            BulkheadFullException.createBulkheadFullException(Bulkhead.ofDefaults("own")),
            new UncheckedIOException(new NoSuchFileException("rules")),
            new RefusedException(Cause.BREAKER_OPEN));
    for (int i = 0; i < 300; i++) {
      run(guard, Mono.error(own.get(i % 4)));
      assertThat(signals.get(i)).isSameAs(own.get(i % 4));
      pass(100);
    }
    assertThat(count(guard, Kind.REFUSED)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hang", "io", "judged"})
  void anOutageOpensTheBreakerAndAnAnswerClosesIt(String fault) {
    Guard guard =
        guard().withJudge(error -> error instanceof ArithmeticException ? Health.FAILED : null);
    Mono<String> failing =
        switch (fault) {
          case "hang" -> Mono.never();
          case "io" -> Mono.error(new IllegalStateException(new IOException("refused")));
          default -> Mono.error(new ArithmeticException());
        };
    for (int i = 0; i < 600; i++) {
      run(guard, i < 200 ? after(100, "ok") : failing);
      pass(10);
    }
    assertThat(guard.protection().breaker().isClosed()).isFalse();
    assertThat(signals.subList(signals.size() - 10, signals.size()))
        .anySatisfy(last -> assertRefused((Throwable) last, Cause.BREAKER_OPEN));
    for (int i = 0; i < 300; i++) {
      run(guard, after(100, "ok"));
      pass(10);
    }
    assertThat(signals.subList(signals.size() - 50, signals.size())).containsOnly("ok");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void timeoutsAndBusyAnswersTeachTheLimit(boolean rejects) {
    Guard guard = guard().withJudge(error -> Health.OVERLOADED);
    var random = new Random(1);
    long[] freeAt = new long[30];
    for (long now = 0; now < 20_000; now += now < 5000 ? 10 : 2) {
      time.advanceTimeTo(Instant.ofEpochMilli(now));
      run(guard, Mono.defer(() -> serve(freeAt, random, rejects)));
    }
    assertThat(guard.protection().permits().limit()).isBetween(20, 45);
    // It serves 100 a second for 5 s, and then at most 200 for 15 s.
    assertThat(count(guard, Kind.ON_TIME)).isGreaterThan(3000);
  }

  /** Workers behind a queue, which finish abandoned calls. */
  private Mono<String> serve(long[] freeAt, Random random, boolean rejects) {
    long now = time.now(TimeUnit.MILLISECONDS);
    Arrays.sort(freeAt);
    if (rejects && freeAt[0] > now) {
      return Mono.error(new IllegalStateException("busy"));
    }
    freeAt[0] = Math.max(now, freeAt[0]) + random.nextInt(100, 200);
    return after(freeAt[0] - now, "ok");
  }
}
