package dev.checkgate.route;

import static dev.checkgate.support.Calls.OK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.cache.AnswerCache;
import dev.checkgate.check.Checker;
import dev.checkgate.check.FixedHeaders;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Transport;
import dev.checkgate.core.Cause;
import dev.checkgate.core.guard.Precedence;
import dev.checkgate.core.guard.RateLimit;
import dev.checkgate.core.guard.TokenBucket;
import dev.checkgate.core.limit.AdaptiveLimit;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.group.Group;
import dev.checkgate.support.Calls;
import dev.checkgate.support.HeldChecker;
import dev.checkgate.support.VirtualCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

/** Which checks the validators in reserve get, on virtual time. */
class BackupTest {
  private static final Outcome.Answered FROM_BACKUP = Calls.status(202);

  private final VirtualCalls calls = new VirtualCalls();
  private final HeldChecker validator = new HeldChecker();

  private Upstream.Repeats repeats = Upstream.Repeats.NEVER;

  private Upstream upstream(Group group) {
    return new Upstream(
        group, Duration.ofMillis(50), ForwardedHeaders.ALL, repeats, UnaryOperator.identity());
  }

  private AnswerCache cache;

  private Checker stages(Group first, Transport backup) {
    first.setBacked(true);
    var rate = new RateLimit(new TokenBucket(Integer.MAX_VALUE, 0), new Precedence(false, false));
    var reserve =
        new Backup(
            upstream(Calls.group(new FixedLimit(1000), backup)), FixedHeaders.NONE, Calls.TIMEOUT);
    return new Stages(null, loop -> 0, rate, null, null, cache, upstream(first), reserve)
        .assemble();
  }

  private Mono<Outcome> soon(Outcome outcome) {
    return Mono.delay(Duration.ofMillis(100), calls.clock).thenReturn(outcome);
  }

  @ParameterizedTest
  @CsvSource({
    "NO_CONNECTION, true",
    "CONNECTION_CLOSED, true",
    "STREAM_REFUSED, false",
    "NO_ANSWER, false",
    "BROKEN_ANSWER, false",
    "UNUSABLE_ANSWER, false",
    "DESCRIPTORS, false"
  })
  void itGetsOnlyWhatNoValidatorTookForAReasonOtherThanLoad(Cause cause, boolean gets) {
    Group first = Calls.group(new FixedLimit(1), attempt -> Mono.just(Outcome.refusal(cause)));
    var outcome = stages(first, attempt -> Mono.just(FROM_BACKUP)).check(calls.call("")).block();
    assertThat(outcome).isEqualTo(gets ? FROM_BACKUP : Outcome.refusal(cause));
  }

  @Test
  void itGetsNoCheckThatWasShedOrAnswered() {
    Checker stages =
        stages(Calls.group(new FixedLimit(1), validator), attempt -> Mono.just(FROM_BACKUP));
    var first = stages.check(calls.call("")).toFuture();
    var shed = stages.check(calls.call("")).toFuture();
    calls.advance(60);
    validator.end(0, Calls.status(503));
    assertThat(Calls.causeOf(shed)).isEqualTo(Cause.CEILING);
    assertThat(first.join().responseFor(null).status()).isEqualTo(503);
  }

  @Test
  void norOneThatMayHaveArrivedBeforeAPauseStoppedItsResend() {
    repeats = Upstream.Repeats.RESEND;
    Group first = Calls.group(new FixedLimit(2), validator);
    first.setMaxPause(Duration.ofMinutes(1));
    Checker stages = stages(first, attempt -> Mono.just(FROM_BACKUP));
    for (int i = 0; i < 100; i++) {
      stages.check(calls.call("")).subscribe();
      validator.end(i, OK);
    }
    var held = stages.check(calls.call("")).toFuture();
    stages.check(calls.call("")).subscribe();
    Outcome.Answered busy = Calls.status(429);
    busy.response().headers().add("retry-after", "10");
    validator.end(101, busy);
    validator.end(100, Outcome.refusal(Cause.BROKEN_ANSWER));
    assertThat(Calls.causeOf(held)).isEqualTo(Cause.BROKEN_ANSWER);
  }

  @Test
  void itComesBeforeAStaleAnswerAndItsDenialEndsThat() {
    cache = new AnswerCache(Duration.ZERO, Duration.ofHours(1), 1 << 20);
    Outcome gone = Outcome.refusal(Cause.NO_CONNECTION);
    var ofValidator = List.of(OK, gone, gone, gone).iterator();
    var ofBackup = List.of(gone, Calls.status(403), gone).iterator();
    Checker stages =
        stages(
            Calls.group(new FixedLimit(1), attempt -> Mono.just(ofValidator.next())),
            attempt -> Mono.just(ofBackup.next()));
    assertThat(
            Stream.generate(() -> calls.call(""))
                .limit(4)
                .map(call -> stages.check(call).block().responseFor(call).status()))
        .containsExactly(200, 200, 403, 502);
  }

  @Test
  void aCheckAtTheBackupHoldsNoneOfTheValidatorsPermits() {
    Group first =
        Calls.group(new FixedLimit(1), attempt -> Mono.just(Outcome.refusal(Cause.NO_CONNECTION)));
    Checker stages = stages(first, validator);
    stages.check(calls.call("")).subscribe();
    stages.check(calls.call("")).subscribe();
    assertThat(validator.calls).hasSize(2);
    assertThat(first.permits().inFlight()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"1, 45", "1000, 8"})
  void itTakesOverFromAValidatorThatHangsAndGivesTheChecksBack(int rate, int seconds) {
    boolean[] hangs = {false};
    var limit = new AdaptiveLimit(2000, 0.25, () -> calls.clock.now(TimeUnit.MILLISECONDS) / 1e3);
    Checker stages =
        stages(
            Calls.group(limit, attempt -> hangs[0] ? Mono.never() : soon(OK)),
            attempt -> soon(FROM_BACKUP));
    assertThat(shareOf(OK, stages, rate, 5)).isEqualTo(1);
    hangs[0] = true;
    shareOf(FROM_BACKUP, stages, rate, seconds);
    // Trials are lost.
    assertThat(shareOf(FROM_BACKUP, stages, rate, 10)).isGreaterThan(rate == 1 ? 0.75 : 0.95);
    hangs[0] = false;
    shareOf(OK, stages, rate, seconds);
    assertThat(shareOf(OK, stages, rate, 5)).isEqualTo(1);
  }

  private double shareOf(Outcome wanted, Checker stages, int rate, int seconds) {
    List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
    for (int i = 0; i < rate * seconds; i++) {
      outcomes.add(stages.check(calls.call("")).toFuture());
      calls.advance(1000 / rate);
    }
    var ended =
        outcomes.stream().filter(CompletableFuture::isDone).map(CompletableFuture::join).toList();
    return (double) ended.stream().filter(wanted::equals).count() / ended.size();
  }
}
