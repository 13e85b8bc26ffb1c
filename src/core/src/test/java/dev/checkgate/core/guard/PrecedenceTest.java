package dev.checkgate.core.guard;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.test.scheduler.VirtualTimeScheduler;

/** The rate limit refuses in the wait queue's order. */
class PrecedenceTest {
  private final VirtualTimeScheduler clock = VirtualTimeScheduler.create();
  private final Precedence precedence = new Precedence(true, true);

  private boolean passes(RateLimit limit, Standing standing) {
    return Checks.passes(limit, clock, standing);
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
            TokenBucket.refilling(perSecond, burst, () -> clock.now(NANOSECONDS)), precedence);
    var random = new Random(perSecond);
    int quota = 3000;
    int sent = 0;
    int served = 0;
    int flooded = 0;
    for (int i = 0; i < 5 * quota; i++) {
      clock.advanceTimeBy(Duration.ofSeconds(1).dividedBy(5L * perSecond));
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
        new RateLimit(TokenBucket.refilling(1000, 100, () -> clock.now(NANOSECONDS)), precedence);
    var random = new Random(1);
    int[] served = new int[2];
    for (int i = 0; i < 50_000; i++) {
      clock.advanceTimeBy(Duration.ofNanos(100_000));
      int caller = random.nextInt(10) == 0 ? 0 : 1;
      served[caller] += passes(limit, new Standing(Priority.NORMAL, "" + caller)) ? 1 : 0;
    }
    assertThat(served[0]).isCloseTo(served[1], withinPercentage(5));
  }
}
