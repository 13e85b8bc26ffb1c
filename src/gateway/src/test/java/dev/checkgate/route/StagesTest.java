package dev.checkgate.route;

import static dev.checkgate.support.Calls.OK;
import static dev.checkgate.support.Calls.causeOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.blocking.BlockingCheck;
import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.cache.AnswerCache;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.check.Transport;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.core.guard.Precedence;
import dev.checkgate.core.guard.RateLimit;
import dev.checkgate.core.guard.TokenBucket;
import dev.checkgate.core.limit.AdaptiveLimit;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.group.Group;
import dev.checkgate.group.Member;
import dev.checkgate.support.Calls;
import dev.checkgate.support.HeldChecker;
import dev.checkgate.support.VirtualCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;
import reactor.util.context.Context;

/** What holds for the list of stages as a whole. */
class StagesTest {
  private final VirtualCalls calls = new VirtualCalls();
  private final HeldChecker validator = new HeldChecker();
  private final Group group = Calls.group(new AdaptiveLimit(100, 0.25), validator);
  private final Member member = group.members().get(0);
  private final TokenBucket limiter = new TokenBucket(100_000, 0);
  private volatile BlockingCheck plugIn = request -> Optional.empty();

  @AutoClose
  private final BlockingRunner runner = new BlockingRunner(request -> plugIn.check(request), 200);

  private AnswerCache cache;

  private Checker stages(BlockingRunner blocking) {
    Response fallback = Fallback.response(200, "{}");
    return new Stages(
            fallback,
            loop -> 0,
            new RateLimit(limiter, new Precedence(false, false)),
            "gate",
            blocking,
            cache,
            new Upstream(
                group,
                Duration.ofMillis(50),
                ForwardedHeaders.ALL,
                Upstream.Repeats.NEVER,
                UnaryOperator.identity()),
            null)
        .assemble();
  }

  @Test
  void nothingIsTakenBeforeSubscription() {
    int permits = limiter.held();
    Checker stages = stages(runner);
    for (int i = 0; i < 200; i++) {
      assertThat(stages.check(calls.call("{}"))).isNotNull();
    }
    assertThat(limiter.held()).isEqualTo(permits);
    assertThat(List.of(group.permits().inFlight(), member.outstanding(), runner.busy()))
        .containsOnly(0);
    stages(null).check(calls.call("{}")).subscribe();
    assertThat(validator.calls).hasSize(1);
  }

  @Test
  void eachSubscriptionIsACheckOfItsOwn() {
    Mono<Outcome> check = stages(null).check(calls.call("{}"));
    var first = check.toFuture();
    var second = check.toFuture();
    assertThat(List.of(group.permits().inFlight(), member.outstanding())).containsOnly(2);
    validator.end(0, OK);
    second.cancel(true);
    assertThat(first.join()).isInstanceOf(Outcome.Answered.class);
    assertThat(List.of(group.permits().inFlight(), member.outstanding())).containsOnly(0);
  }

  @Test
  void theContextReachesTheTransportAlsoAfterAWait() {
    Group narrow = Calls.group(new FixedLimit(1), validator);
    Checker stages = Calls.stages(narrow, false);
    stages.check(calls.call("")).subscribe();
    stages.check(calls.call("")).contextWrite(Context.of("tenant", "t-1")).subscribe();
    validator.end(0, OK);
    assertThat(validator.sinks.get(1).contextView().<String>get("tenant")).isEqualTo("t-1");
  }

  @Test
  void timeThatABlockingCheckTookIsNotHeldAgainstTheValidator() {
    Transport healthy = attempt -> Mono.delay(Duration.ofMillis(150), calls.clock).thenReturn(OK);
    Group fixed = Calls.group(new FixedLimit(100), healthy);
    Checker stages =
        new Stages(
                null,
                loop -> 0,
                new RateLimit(limiter, new Precedence(false, false)),
                null,
                runner,
                null,
                new Upstream(
                    fixed,
                    Duration.ZERO,
                    ForwardedHeaders.ALL,
                    Upstream.Repeats.NEVER,
                    UnaryOperator.identity()),
                null)
            .assemble();
    var finish = new Semaphore(0);
    plugIn =
        request -> {
          finish.acquire();
          return Optional.empty();
        };
    for (int i = 1; i <= 40; i++) {
      var outcome = stages.check(calls.call("")).toFuture();
      calls.advance(200);
      finish.release();
      await().until(() -> fixed.members().get(0).outstanding() == 1 && runner.busy() == 0);
      await()
          .untilAsserted(
              () -> {
                calls.advance(150);
                assertThat(outcome).isDone();
              });
      assertThat(causeOf(outcome)).isEqualTo(Cause.LATE_START);
    }
    assertThat(fixed.members().get(0).isUp()).isTrue();
  }

  @Test
  void aBlockingChecksOwnRefusalsNeverLowerTheValidatorsLimit() {
    Checker stages = stages(runner);
    plugIn = request -> Optional.of(BlockingCheck.Answer.json(429, "{}"));
    for (int i = 0; i < 500; i++) {
      assertThat(stages.check(calls.call("")).block().health()).isEqualTo(Health.OVERLOADED);
      calls.advance(10);
    }
    assertThat(group.permits().limit()).isEqualTo(100);
  }

  @Test
  void theFallbackNeverStandsInForABlockingCheckThatDidNotFinish() {
    Checker stages = stages(runner);
    plugIn =
        request -> {
          new CountDownLatch(1).await();
          return Optional.empty();
        };
    List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      outcomes.add(stages.check(calls.call("")).toFuture());
      calls.advance(1);
    }
    calls.advance(300);
    assertThat(outcomes.stream().map(Calls::causeOf))
        .contains(Cause.BLOCKING_TIMEOUT, Cause.CEILING);
  }

  @Test
  void itDoesStandInOnceTheBlockingCheckHasLetTheCheckGoOn() {
    Group gone =
        Calls.group(new FixedLimit(1), attempt -> Mono.just(Outcome.refusal(Cause.NO_CONNECTION)));
    var stages =
        new Stages(
            Fallback.response(202, ""),
            loop -> 0,
            new RateLimit(limiter, new Precedence(false, false)),
            null,
            runner,
            null,
            new Upstream(
                gone,
                Duration.ZERO,
                ForwardedHeaders.ALL,
                Upstream.Repeats.NEVER,
                UnaryOperator.identity()),
            null);
    assertThat(stages.assemble().check(calls.call("")).block())
        .isInstanceOf(Outcome.Degraded.class);
  }

  @Test
  void aBlockingCheckIsAskedAboutAHitToo() {
    cache = new AnswerCache(Duration.ofHours(1), Duration.ZERO, 1 << 20);
    stages(null).check(calls.call("")).subscribe();
    validator.end(0, Calls.status(401));
    assertThat(stages(runner).check(calls.call("")).block().responseFor(null).status())
        .isEqualTo(401);
    plugIn = request -> Optional.of(BlockingCheck.Answer.json(403, "{}"));
    assertThat(stages(runner).check(calls.call("")).block().responseFor(null).status())
        .isEqualTo(403);
  }

  @Test
  void aWaitForAPermitIsRecorded() {
    Checker stages = Calls.stages(Calls.group(new FixedLimit(1), validator), false);
    stages.check(calls.call("")).subscribe();
    Call waiting = calls.call("");
    stages.check(waiting).subscribe();
    calls.advance(20);
    validator.end(0, OK);
    calls.advance(30);
    assertThat(waiting.timeline().queueNanos()).isEqualTo(20_000_000);
  }

  @Test
  void aBugInTheTransportFreesThePermit() {
    Group broken =
        Calls.group(
            new FixedLimit(1),
            attempt -> {
              throw new IllegalStateException();
            });
    for (int i = 0; i < 2; i++) {
      StepVerifier.create(Calls.stages(broken, false).check(calls.call("")))
          .verifyError(IllegalStateException.class);
    }
    assertThat(broken.members().get(0).outstanding()).isZero();
  }
}
