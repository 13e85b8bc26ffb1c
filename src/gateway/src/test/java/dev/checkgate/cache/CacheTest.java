package dev.checkgate.cache;

import static dev.checkgate.support.Calls.causeOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.CacheUse;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.group.Group;
import dev.checkgate.route.Upstream;
import dev.checkgate.support.Calls;
import dev.checkgate.support.HeldChecker;
import dev.checkgate.support.VirtualCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real stages with a cache, on virtual time. */
class CacheTest {
  private final VirtualCalls calls = new VirtualCalls();
  private final HeldChecker validator = new HeldChecker();
  private Group group;
  private AnswerCache cache;
  private Checker stages;

  CacheTest() {
    use(10, 20, 10);
  }

  private void use(int ttl, int stale, int limit) {
    group = Calls.group(new FixedLimit(limit), validator);
    cache = new AnswerCache(Duration.ofSeconds(ttl), Duration.ofSeconds(stale), 100_000);
    stages = Calls.stages(group, Duration.ofMillis(50), Upstream.Repeats.NEVER, cache);
  }

  private CompletableFuture<Outcome> ask(Call call) {
    return stages.check(call).toFuture();
  }

  private CompletableFuture<Outcome> ask(String body) {
    return ask(calls.call(body));
  }

  private CompletableFuture<Outcome> ask(String body, Priority priority) {
    return ask(Calls.from(new Standing(priority, null), calls.call(body)));
  }

  private void endLast(Outcome outcome) {
    validator.end(validator.sinks.size() - 1, outcome);
  }

  private void teach(String body, Outcome answer) {
    ask(body);
    endLast(answer);
  }

  private static Outcome.Answered with(int status, String header) {
    Outcome.Answered answer = Calls.status(status);
    String[] parts = header.split(": ", 2);
    answer.response().headers().add(parts[0], parts[1]);
    return answer;
  }

  private boolean hits(String body) {
    Call call = calls.call(body);
    if (!ask(call).isDone()) {
      endLast(Calls.status(500));
    }
    return call.timeline().cacheUse() == CacheUse.HIT;
  }

  private Outcome duringAHang(Call call) {
    var outcome = ask(call);
    calls.advance(300);
    return outcome.getNow(null);
  }

  @Test
  void anAnswerIsReusedForItsTtlFromTheStartOfItsCall() {
    ask("a");
    calls.advance(200);
    endLast(Calls.OK);
    calls.advance(9799);
    assertThat(ask("a")).isCompletedWithValue(Calls.OK);
    assertThat(hits("b")).isFalse();
    calls.advance(1);
    assertThat(hits("a")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "200, true",
    "204, true",
    "401, true",
    "403, true",
    "302, false",
    "404, false",
    "429, false",
    "500, false"
  })
  void anyAnswerIsSharedAndOnlyVerdictsAreKept(int status, boolean kept) {
    var first = ask("a");
    var second = ask("a");
    endLast(Calls.status(status));
    assertThat(second).isCompletedWithValue(first.join());
    assertThat(hits("a")).isEqualTo(kept);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "max-age=2|2",
        "public, MAX-AGE=\"3\"|3",
        "max-age=60|10",
        "max-age=9, s-maxage=4|4",
        "max-age=99999999999999999999|10",
        "max-age=soon|0",
        "max-age|0",
        "max-age=-1|0"
      })
  void theValidatorCanOnlyShortenTheTime(String directives, int seconds) {
    teach("a", with(200, "Cache-Control: " + directives));
    for (int i = 0; i < 12; i++) {
      assertThat(hits("a")).as("after %d s", i).isEqualTo(i < seconds);
      calls.advance(1000);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Set-Cookie: s=1",
        "cache-control: private, No-Store",
        "Cache-Control: no-cache=\"x-user\""
      })
  void aPersonalAnswerIsNeitherKeptNorSharedAndNobodyWaitsForTheNext(String header) {
    var first = ask("a");
    var waiting = List.of(ask("a"), ask("a"));
    endLast(with(200, header));
    assertThat(first).isDone();
    assertThat(waiting).noneMatch(CompletableFuture::isDone);
    ask("a");
    assertThat(validator.calls).hasSize(4);
  }

  @Test
  void identicalChecksShareOneCallAndOnePermit() {
    use(0, 0, 1);
    var all = Stream.generate(() -> ask("a")).limit(500).toList();
    assertThat(List.of(group.permits().inFlight(), group.permits().waiting()))
        .containsExactly(1, 0);
    calls.advance(200);
    endLast(Calls.OK);
    assertThat(all).allMatch(each -> Calls.OK.equals(each.getNow(null)));
    assertThat(hits("a")).isFalse();
  }

  @Test
  void checksThatWaitedForAPermitTogetherShareTheFirstOnesCall() {
    use(0, 0, 1);
    ask("other");
    var all = List.of(ask("a"), ask("a"), ask("a"));
    calls.advance(20);
    endLast(Calls.OK);
    calls.advance(150);
    endLast(Calls.OK);
    assertThat(all).allMatch(each -> Calls.OK.equals(each.getNow(null)));
    assertThat(validator.calls).hasSize(2);
  }

  @Test
  void theCallOutlivesTheFirstCallersCancelOrShortDeadline() {
    ask("left").cancel(true);
    var hurried = ask(calls.call("hurried", 40));
    var others = List.of(ask("left"), ask("hurried"));
    calls.advance(30);
    assertThat(causeOf(hurried)).isEqualTo(Cause.SHORT_DEADLINE);
    calls.advance(210);
    validator.end(0, Calls.OK);
    validator.end(1, Calls.OK);
    assertThat(others).allMatch(each -> Calls.OK.equals(each.getNow(null)));
    assertThat(validator.cancelled).isZero();
  }

  @Test
  void aCheckThatWaitsKeepsItsOwnDeadlineAndOneWithNoTimeMakesNoCall() {
    ask("a");
    var hurried = ask(calls.call("a", 100));
    calls.advance(90);
    assertThat(causeOf(hurried)).isEqualTo(Cause.SHORT_DEADLINE);
    assertThat(causeOf(ask(calls.call("b", 0)))).isEqualTo(Cause.SHORT_DEADLINE);
    assertThat(validator.calls).hasSize(1);
  }

  @Test
  void aCriticalCheckNeitherWaitsBehindASheddableOneNorGetsItsRefusal() {
    use(10, 0, 1);
    ask("first");
    var sheddable = ask("a", Priority.SHEDDABLE);
    ask("normal");
    calls.advance(40);
    var critical = ask("a", Priority.CRITICAL);
    calls.advance(20);
    assertThat(causeOf(sheddable)).isEqualTo(Cause.CEILING);
    endLast(Calls.OK);
    endLast(Calls.status(403));
    assertThat(critical.getNow(null).responseFor(null).status()).isEqualTo(403);
  }

  @Test
  void aCheckThatJoinedACallLateGetsAWholeCallOfItsOwn() {
    var first = ask("a");
    calls.advance(240);
    var late = List.of(ask("a"), ask("a"));
    calls.advance(200);
    assertThat(causeOf(first)).isEqualTo(Cause.NO_ANSWER);
    endLast(Calls.OK);
    assertThat(late).allMatch(each -> Calls.OK.equals(each.getNow(null)));
    assertThat(validator.calls).hasSize(2);
  }

  @Test
  void hitsTakeNoPermitAndTeachTheBreakerNothing() {
    use(60, 0, 1);
    teach("a", Calls.OK);
    for (int i = 0; i < 100; i++) {
      if (!ask("b").isDone()) {
        assertThat(hits("a")).isTrue();
        calls.advance(250);
      }
      assertThat(hits("a")).isTrue();
    }
    assertThat(group.members().get(0).isUp()).isFalse();
    assertThat(group.members().get(0).calls()).containsEntry(Health.HEALTHY, 1L);
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 403})
  void inAnOutageAKnownCheckGetsItsLastVerdictUntilBothTimesHavePassed(int status) {
    Outcome.Answered verdict = Calls.status(status);
    teach("a", verdict);
    calls.advance(10_000);
    teach("a", Calls.status(500));
    var stale = new Outcome.Degraded(verdict.response(), Cause.NO_ANSWER, true);
    var first = ask("a");
    assertThat(duringAHang(calls.call("a"))).isEqualTo(stale);
    assertThat(first).isCompletedWithValue(stale);
    assertThat(duringAHang(calls.call("unknown"))).isInstanceOf(Outcome.Refused.class);
    calls.advance(20_000);
    assertThat(duringAHang(calls.call("a"))).isInstanceOf(Outcome.Refused.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"403|Set-Cookie: s=", "302|Location: /login", "200|Cache-Control: must-revalidate"})
  void anApprovalThatWasSupersededIsNeverGivenStale(int status, String header) {
    teach("a", Calls.OK);
    calls.advance(10_000);
    teach("a", with(status, header));
    calls.advance(10_000);
    assertThat(duringAHang(calls.call("a"))).isInstanceOf(Outcome.Refused.class);
  }

  @Test
  void aVerdictThatHasBegunLetsNothingStandInForThoseWhoWaitOrComeLater() {
    teach("a", Calls.OK);
    calls.advance(10_000);
    ask("a");
    calls.advance(200);
    var retrying = ask("a");
    calls.advance(100);
    validator.calls.get(2).onVerdict().run();
    calls.advance(300);
    assertThat(retrying.getNow(null)).isInstanceOf(Outcome.Refused.class);
    assertThat(duringAHang(calls.call("a"))).isInstanceOf(Outcome.Refused.class);
  }

  @Test
  void withAValidatorWhoseAnswersAreAllPersonalNoNewUserWaitsForAnother() {
    teach("first", with(200, "Cache-Control: no-store"));
    ask("new");
    ask("new");
    assertThat(validator.calls).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 431})
  void anAnswerToOneCallersBadHeaderCostsAnotherNothing(int status) {
    teach("a", Calls.status(403));
    calls.advance(10_000);
    ask("a");
    var other = ask("a");
    endLast(Calls.status(status));
    endLast(Calls.status(500));
    assertThat(other.getNow(null).responseFor(null).status()).isEqualTo(500);
    assertThat(duringAHang(calls.call("a")).responseFor(null).status()).isEqualTo(403);
  }

  @Test
  void anAnswersOwnAgeCounts() {
    Outcome.Answered old = with(200, "Cache-Control: max-age=3");
    old.response().headers().add("age", "3");
    teach("a", old);
    assertThat(hits("a")).isFalse();
  }

  @Test
  void ofTwoAnswersTheOneThatWasAskedForLaterIsKept() {
    teach("a", with(200, "Set-Cookie: s=1"));
    ask("a");
    calls.advance(10);
    teach("a", Calls.status(403));
    validator.end(1, Calls.OK);
    assertThat(ask("a").join().responseFor(null).status()).isEqualTo(403);
  }

  @Test
  void noCallerCanChooseAStaleAnswer() {
    teach("a", Calls.OK);
    calls.advance(10_000);
    Call lowered = Calls.from(new Standing(Priority.SHEDDABLE, null, true), calls.call("a"));
    assertThat(duringAHang(lowered)).isInstanceOf(Outcome.Refused.class);
    for (long millis : new long[] {0, 20, 299}) {
      assertThat(duringAHang(calls.call("a", millis))).isInstanceOf(Outcome.Refused.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWaitForWhatMayHaveBeenADenialOpensNoWayToTheFallback(boolean broken) {
    ask("a");
    calls.advance(1);
    Call second = calls.call("a");
    var outcome = ask(second);
    calls.advance(10);
    endLast(broken ? Outcome.refusal(Cause.BROKEN_ANSWER) : with(403, "Set-Cookie: s="));
    calls.advance(280);
    assertThat(((Outcome.Refused) outcome.getNow(null)).allowsStandIn(second)).isFalse();
  }

  @Test
  void itHoldsNoMoreThanItsSize() {
    for (int i = 0; i < 1000; i++) {
      teach("check " + i, Calls.answer(200, "x".repeat(i * 20)));
      assertThat(cache.bytes()).isBetween(1L, 100_000L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void underAnyEventsEachCheckEndsInTimeWithItsOwnAnswerAndNothingLeaks(int seed) {
    use(seed % 2, 1, 3);
    var random = new Random(seed);
    var memory = new MemoryBudget(1 << 20);
    List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
    List<Call> sent = new ArrayList<>();
    List<Long> lateness = new ArrayList<>();
    for (int step = 0; step < 3000; step++) {
      Call plain =
          calls.call(
              "" + random.nextInt(8), random.nextInt(4) == 0 ? random.nextInt(10, 300) : 300);
      var standing = new Standing(List.of(Priority.values()).get(random.nextInt(3)), null);
      var call =
          new Call(
              "", plain.request(), standing, plain.protocol(), plain.deadline(), memory.open());
      var outcome = ask(call);
      var unused =
          outcome.whenComplete(
              (value, error) -> {
                lateness.add(-call.deadline().remaining());
                call.memory().close();
              });
      sent.add(call);
      outcomes.add(outcome);
      if (random.nextInt(8) == 0) {
        outcomes.get(Math.max(0, step - random.nextInt(5))).cancel(true);
      }
      int index = validator.calls.size() - 1 - random.nextInt(3);
      if (index >= 0 && random.nextBoolean()) {
        Call asked = validator.calls.get(index);
        Outcome.Answered echo = Calls.answer(200, "" + (char) asked.request().body()[0]);
        if (random.nextInt(6) == 0) {
          echo.response().headers().add("set-cookie", "s=1");
        }
        validator.end(index, random.nextInt(5) == 0 ? Outcome.refusal(Cause.BROKEN_ANSWER) : echo);
      }
      calls.advance(random.nextInt(seed * 15));
    }
    calls.advance(600);
    for (int i = 0; i < sent.size(); i++) {
      if (!outcomes.get(i).isCancelled()
          && !(outcomes.get(i).getNow(null) instanceof Outcome.Refused)) {
        assertThat(outcomes.get(i).getNow(null).responseFor(sent.get(i)).body())
            .isEqualTo(sent.get(i).request().body());
      }
    }
    assertThat(lateness).hasSameSizeAs(sent).allMatch(nanos -> nanos <= 0);
    assertThat(
            List.of(
                group.permits().inFlight(),
                group.permits().waiting(),
                cache.calls.size(),
                (int) memory.held()))
        .containsOnly(0);
  }
}
