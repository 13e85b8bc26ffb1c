package dev.checkgate.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import dev.checkgate.core.guard.Guard;
import dev.checkgate.core.guard.Permit;
import dev.checkgate.core.guard.Precedence;
import dev.checkgate.core.guard.RateLimit;
import dev.checkgate.core.guard.TokenBucket;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.support.Calls;
import dev.checkgate.support.VirtualCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class CpuGuardTest {
  private final VirtualCalls calls = new VirtualCalls();
  private long behindMillis;
  private final Precedence precedence = new Precedence(true, true);
  private final CpuGuard guard =
      new CpuGuard(loop -> behindMillis * 1_000_000, precedence, call -> Mono.just(Calls.OK));

  private boolean passes(Standing standing) {
    return Calls.OK.equals(guard.check(Calls.from(standing, calls.call(""))).block());
  }

  private boolean admits(long millis) {
    behindMillis = millis;
    return !Outcome.refusal(Cause.CPU).equals(guard.check(calls.call("")).block());
  }

  @Test
  void ridesOutAPauseThenKeepsTheBacklogShortThenRelaxes() {
    assertThat(admits(300)).isTrue();
    assertThat(admits(301)).isFalse();
    assertThat(admits(50)).isTrue();
    calls.advance(299);
    assertThat(admits(51)).isFalse();
    calls.advance(300);
    assertThat(admits(300)).isTrue();
  }

  @Test
  void aLoopThatFallsBehindRefusesFromTheBack() {
    List<Standing> backToFront =
        List.of(
            new Standing(Priority.SHEDDABLE, "heavy"),
            new Standing(Priority.SHEDDABLE, "light"),
            new Standing(Priority.NORMAL, "heavy"),
            new Standing(Priority.NORMAL, "light"),
            new Standing(Priority.CRITICAL, "heavy"));
    var admitting =
        new Guard(
            new RateLimit(new TokenBucket(1000, 0), precedence),
            Calls.group(new FixedLimit(1)).permits(),
            Duration.ZERO);
    for (int i = 0; i < 100; i++) {
      backToFront.stream()
          .filter(each -> each.caller().equals("heavy"))
          .forEach(
              each -> admitting.acquire(calls.call("").deadline(), each).subscribe(Permit::cancel));
    }
    Map<Integer, Integer> refused = new LinkedHashMap<>();
    for (int millis : List.of(301, 24, 30, 45, 100, 250)) {
      behindMillis = 301;
      IntStream.range(0, 500).forEach(i -> passes(backToFront.get(2)));
      behindMillis = millis;
      List<Boolean> passed = backToFront.stream().map(each -> passes(each)).toList();
      assertThat(passed).isSorted();
      refused.put(millis, Collections.frequency(passed, false));
    }
    assertThat(refused.values()).containsExactly(5, 0, 1, 2, 3, 4);
  }

  @Test
  void aFloodOfTheBestRankIsHeldAsShortAsAnyOther() {
    List<Boolean> passed = new ArrayList<>();
    for (int millis : List.of(301, 50, 51)) {
      behindMillis = millis;
      passed.add(passes(new Standing(Priority.CRITICAL, "" + millis)));
    }
    assertThat(passed).containsExactly(false, true, false);
  }
}
