package dev.checkgate.io;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PollPaceTest {
  private static final long MILLI = 1_000_000;

  private final PollPace pace = new PollPace();
  private long now = -1_000_000 * MILLI;

  private void run(int perSecond, long tookMillis, long slaMillis, int checks) {
    for (int i = 0; i < checks; i++) {
      now += 1000 * MILLI / perSecond;
      pace.noteEnded(tookMillis * MILLI, slaMillis * MILLI, now);
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "under load, 2000, 150, 300, 3000",
    "one check a second, 1, 150, 300, 0",
    "one check for each interval, 333, 150, 300, 0",
    "a short SLA, 5000, 50, 75, 750",
    "a long SLA, 2000, 2000, 60000, 3000",
    "a quick validator, 2000, 2, 300, 0"
  })
  void theIntervalIsSmallBesideTheSlaAndTheCheck(
      String name, int perSecond, long took, long sla, long micros) {
    run(perSecond, took, sla, 2000);
    assertThat(Math.round(pace.intervalNanos(now) / 1e3)).isEqualTo(micros);
  }

  @Test
  void theShortestSlaCounts() {
    for (int i = 0; i < 100; i++) {
      run(5000, 150, 75, 1);
      run(5000, 150, 300, 20);
    }
    assertThat(pace.intervalNanos(now)).isBetween(MILLI * 3 / 4, MILLI * 9 / 10);
  }

  @Test
  void itEndsWithTheLoad() {
    run(2000, 150, 300, 2000);
    assertThat(pace.intervalNanos(now + 50 * MILLI)).isZero();
  }
}
