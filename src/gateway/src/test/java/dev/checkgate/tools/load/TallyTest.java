package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.VirtualRuns.EXPECTED;
import static dev.checkgate.tools.load.VirtualRuns.MS;
import static dev.checkgate.tools.load.VirtualRuns.OK;
import static dev.checkgate.tools.load.VirtualRuns.TARGET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.checkgate.tools.load.Ending.Kind;
import dev.checkgate.tools.load.Result.Slice;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TallyTest {
  private static Tally tally(Duration duration) {
    return new Tally(
        new Plan(1, duration, Duration.ofMillis(300), Duration.ofSeconds(2)), TARGET, EXPECTED);
  }

  private static Result oneCheck(long lagMs, long leftAfterMs) {
    Tally tally = tally(Duration.ofSeconds(1));
    tally.issued(0, lagMs * MS);
    tally.ended(0, 0, leftAfterMs * MS, 200 * MS, OK);
    return tally.result("HTTP/2", 1000 * MS);
  }

  @Test
  void aCheckBelongsToTheSecondInWhichItWasDue() {
    Tally tally = tally(Duration.ofSeconds(2));
    tally.issued(900 * MS, 0);
    tally.issued(1000 * MS, 0);
    tally.ended(0, 900 * MS, 0, 301 * MS, OK);
    tally.ended(0, 1000 * MS, 0, 300 * MS, OK);

    assertThat(tally.result("HTTP/2", 2000 * MS).timeline())
        .extracting(Slice::onTime, Slice::late, Slice::completed)
        .containsExactly(tuple(0L, 1L, 0L), tuple(1L, 0L, 2L));
  }

  @Test
  void aSecondInWhichNothingWasDueKeepsItsPlace() {
    Tally tally = tally(Duration.ofSeconds(3));
    tally.issued(0, 0);
    tally.issued(2100 * MS, 0);

    assertThat(tally.result("HTTP/2", 2500 * MS).timeline())
        .extracting(Slice::startS, Slice::seconds, Slice::sent)
        .containsExactly(tuple(0, 1.0, 1L), tuple(1, 1.0, 0L), tuple(2, 0.5, 1L));
  }

  @Test
  void tellsItsOwnLagFromAShortageOfConnections() {
    assertThat(Summary.warnings(oneCheck(1, 1))).isEmpty();
    assertThat(Summary.warnings(oneCheck(50, 50)))
        .singleElement()
        .asString()
        .contains("itself the bottleneck");
    assertThat(Summary.warnings(oneCheck(1, 50)))
        .singleElement()
        .asString()
        .contains("--connections");
  }

  @Test
  void aLongRunWithEndlessLabelsStaysBounded() {
    Tally tally = tally(Duration.ofSeconds(5000));
    for (long second = 0; second < 5000; second++) {
      tally.issued(second * 1000 * MS, 0);
      tally.ended(
          0, second * 1000 * MS, 0, MS, new Ending(Kind.SUCCESS, "200", "backend-" + second));
    }
    Result result = tally.result("HTTP/2", 5_000_000 * MS);

    assertThat(result.backends()).hasSize(51).containsKey("(other)");
    assertThat(result.timeline()).hasSizeLessThanOrEqualTo(600);
    assertThat(result.timeline().stream().mapToLong(Slice::onTime).sum()).isEqualTo(5000);
  }
}
