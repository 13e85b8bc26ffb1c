package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.metrics.Result;
import dev.checkgate.support.Calls;
import dev.checkgate.telemetry.Tally;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IntervalsTest {
  private final VirtualGateway gateway = new VirtualGateway();
  private final Tally tally = new Tally();
  private final Intervals intervals = new Intervals(tally, () -> 0);

  @Test
  void checksThatEndWhileItIsReadAreCountedOnceAndNeverLookLost() {
    Call call = gateway.call("default", 100);
    var traffic =
        CompletableFuture.runAsync(
            () -> IntStream.range(0, 500_000).forEach(n -> add(call, Calls.OK)));
    long counted = 0;
    for (boolean last = false; !last; ) {
      last = traffic.isDone();
      Counts<Result> results = intervals.take(1, Map.of()).results();
      assertThat(results.sum(Result::isOnTime)).isEqualTo(results.total());
      counted += results.total();
    }
    assertThat(counted).isEqualTo(500_000);
  }

  @ParameterizedTest
  @ValueSource(longs = {299, 2500, 600_000})
  void percentilesAreWithinOnePercentHoweverFarOverTheSla(long slowMillis) {
    for (int i = 0; i < 100; i++) {
      add(gateway.call("default", i < 95 ? 120 : slowMillis), Calls.OK);
      add(gateway.call("default", 0), Outcome.refusal(Cause.WRONG_METHOD));
    }
    Intervals.Taken taken = intervals.take(1, Map.of());
    assertThat(taken.p50Ms()).isCloseTo(120, withinPercentage(1));
    assertThat(taken.p99Ms()).isCloseTo((float) slowMillis, withinPercentage(1));
    assertThat(intervals.take(1, Map.of()).p99Ms()).isNull();
  }

  private void add(Call call, Outcome outcome) {
    tally.add(call, outcome, call.deadline().elapsed());
  }
}
