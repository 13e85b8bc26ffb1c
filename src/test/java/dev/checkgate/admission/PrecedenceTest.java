package dev.checkgate.admission;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.checkgate.check.Checker;
import dev.checkgate.check.Priority;
import dev.checkgate.check.Standing;
import dev.checkgate.support.Calls;
import dev.checkgate.support.VirtualCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

/** The rate limit and the CPU guard refuse in the wait queue's order. */
class PrecedenceTest {
  private static final Checker APPROVE = call -> Mono.just(Calls.OK);

  private final VirtualCalls calls = new VirtualCalls();
  private final Precedence precedence = Precedence.of(true, true);
  private long behindMillis;

  private boolean passes(Checker stage, Standing standing) {
    return Calls.OK.equals(stage.check(Calls.from(standing, calls.call(""))).block());
  }

  /** Rates are shares of the limit. The first caller comes before the second and wants less. */
  @ParameterizedTest
  @CsvSource({
    "1000, 100, CRITICAL, NORMAL, 0.5", "1000, 100, NORMAL, SHEDDABLE, 0.5",
        "1000, 100, NORMAL, NORMAL, 0.3",
    "50, 20, CRITICAL, NORMAL, 0.2", "50, 20, NORMAL, NORMAL, 0.1", "1, 5, CRITICAL, SHEDDABLE, 0.1"
  })
  void aFloodUsesOnlyTheQuotaThatOthersLeave(
      int perSecond, int burst, Priority first, Priority second, double rate) {
    var limit =
        new RateLimit(
            TokenBucket.refilling(perSecond, burst, () -> calls.clock.now(NANOSECONDS)),
            precedence,
            APPROVE);
    var random = new Random(perSecond);
    int quota = 3000;
    int sent = 0;
    int served = 0;
    int flooded = 0;
    for (int i = 0; i < 5 * quota; i++) {
      calls.clock.advanceTimeBy(Duration.ofSeconds(1).dividedBy(5L * perSecond));
      flooded += passes(limit, new Standing(second, "flood")) ? 1 : 0;
      if (random.nextDouble() < rate / 5) {
        sent++;
        served += passes(limit, new Standing(first, "light")) ? 1 : 0;
      }
    }
    assertThat((double) served / sent).isGreaterThan(0.995);
    assertThat(served + flooded).isBetween(quota - 1, quota + burst);
  }

  @Test
  void floodsOfUnequalSizeGetEqualQuotas() {
    var limit =
        new RateLimit(
            TokenBucket.refilling(1000, 100, () -> calls.clock.now(NANOSECONDS)),
            precedence,
            APPROVE);
    var random = new Random(1);
    int[] served = new int[2];
    for (int i = 0; i < 50_000; i++) {
      calls.clock.advanceTimeBy(Duration.ofNanos(100_000));
      int caller = random.nextInt(10) == 0 ? 0 : 1;
      served[caller] += passes(limit, new Standing(Priority.NORMAL, "" + caller)) ? 1 : 0;
    }
    assertThat(served[0]).isCloseTo(served[1], withinPercentage(5));
  }

  @Test
  void aLoopThatFallsBehindRefusesFromTheBack() {
    var guard = new CpuGuard(loop -> behindMillis * 1_000_000, precedence, APPROVE);
    List<Standing> backToFront =
        List.of(
            new Standing(Priority.SHEDDABLE, "heavy"),
            new Standing(Priority.SHEDDABLE, "light"),
            new Standing(Priority.NORMAL, "heavy"),
            new Standing(Priority.NORMAL, "light"),
            new Standing(Priority.CRITICAL, "heavy"));
    for (int i = 0; i < 100; i++) {
      backToFront.stream()
          .filter(each -> each.caller().equals("heavy"))
          .forEach(precedence::admitted);
    }
    Map<Integer, Integer> refused = new LinkedHashMap<>();
    for (int millis : List.of(301, 24, 30, 45, 100, 250)) {
      behindMillis = 301;
      IntStream.range(0, 500).forEach(i -> passes(guard, backToFront.get(2)));
      behindMillis = millis;
      List<Boolean> passed = backToFront.stream().map(each -> passes(guard, each)).toList();
      assertThat(passed).isSorted();
      refused.put(millis, Collections.frequency(passed, false));
    }
    assertThat(refused.values()).containsExactly(5, 0, 1, 2, 3, 4);
  }

  @Test
  void aFloodOfTheBestRankIsHeldAsShortAsAnyOther() {
    var guard = new CpuGuard(loop -> behindMillis * 1_000_000, precedence, APPROVE);
    List<Boolean> passed = new ArrayList<>();
    for (int millis : List.of(301, 50, 51)) {
      behindMillis = millis;
      passed.add(passes(guard, new Standing(Priority.CRITICAL, "" + millis)));
    }
    assertThat(passed).containsExactly(false, true, false);
  }
}
