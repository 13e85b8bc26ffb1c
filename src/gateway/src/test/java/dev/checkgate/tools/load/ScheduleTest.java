package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.checkgate.tools.load.Plan.Arrivals;
import java.time.Duration;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private static long[] dueTimes(Arrivals arrivals, int rate, int seconds, Random random) {
    var schedule =
        new Schedule(
            new Plan(rate, Duration.ofSeconds(seconds), Duration.ZERO, Duration.ZERO, arrivals),
            random);
    var times = LongStream.builder();
    while (schedule.hasNext()) {
      times.add(schedule.take());
    }
    assertThat(schedule.peek()).isEqualTo(seconds * 1_000_000_000L);
    return times.build().toArray();
  }

  @Test
  void evenArrivalsDoNotDrift() {
    assertThat(dueTimes(Arrivals.EVEN, 3, 2, new Random(0)))
        .containsExactly(0, 333_333_333, 666_666_666, 1_000_000_000, 1_333_333_333, 1_666_666_666);
  }

  @Test
  void randomArrivalsOfferExactlyTheRateInOrderAndInsideTheRun() {
    for (int seed = 0; seed < 200; seed++) {
      var random = new Random(seed);
      int rate = 1 + random.nextInt(1 << (seed % 12));
      int seconds = 1 + random.nextInt(5);

      long[] times = dueTimes(Arrivals.POISSON, rate, seconds, random);

      assertThat(times).hasSize(rate * seconds).isSorted().startsWith(0);
      assertThat(times[times.length - 1]).isLessThan(seconds * 1_000_000_000L);
    }
  }

  @Test
  void randomGapsAreExponential() {
    long[] times = dueTimes(Arrivals.POISSON, 1000, 100, new Random(1));

    for (double ms : new double[] {0.1, 1, 3}) {
      long longer =
          IntStream.range(1, times.length).filter(i -> times[i] - times[i - 1] > ms * 1e6).count();
      assertThat((double) longer / times.length).isCloseTo(Math.exp(-ms), within(0.005));
    }
  }
}
