package dev.checkgate.core.guard;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Standing;
import dev.checkgate.core.limit.FixedLimit;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.test.scheduler.VirtualTimeScheduler;

class RateLimitTest {
  private final VirtualTimeScheduler loop = VirtualTimeScheduler.create();
  private int passed;

  private RateLimit limit(int perSecond, int burst) {
    return new RateLimit(
        TokenBucket.refilling(perSecond, burst, () -> loop.now(NANOSECONDS)),
        new Precedence(false, false));
  }

  private void offer(RateLimit limit, int checks) {
    for (int i = 0; i < checks; i++) {
      passed += Checks.passes(limit, loop, Standing.ORDINARY) ? 1 : 0;
    }
  }

  @ParameterizedTest
  @CsvSource({"1,1", "7,1", "500,50", "10005,1001"})
  void passesOneBurstEvenAfterIdling(int perSecond, int burst) {
    RateLimit limit = limit(perSecond, burst);
    offer(limit, burst / 2);
    passed = 0;
    loop.advanceTimeBy(Duration.ofMinutes(1));
    offer(limit, 2 * burst);
    assertThat(passed).isEqualTo(burst);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 15, 500, 10005})
  void holdsAnyRate(int perSecond) {
    RateLimit limit = limit(perSecond, 2 + perSecond / 80);
    for (int tick = 0; tick < 1000; tick++) {
      offer(limit, 1 + perSecond / 80);
      loop.advanceTimeBy(Duration.ofMillis(10));
    }
    assertThat(passed).isCloseTo(10 * perSecond, within(2 + perSecond / 50));
  }

  /** The oracle is the textbook bucket, with fractions of permits. */
  @ParameterizedTest
  @CsvSource({"1,1", "30,20", "1000,100"})
  void decidesAsATokenBucketDoesOnRandomArrivals(int perSecond, int burst) {
    RateLimit limit = limit(perSecond, burst);
    var random = new Random(perSecond);
    double tokens = burst;
    int expected = 0;
    for (int i = 0; i < 5000; i++) {
      long nanos = (long) (random.nextExponential() * 4e9 / perSecond);
      int together = 1 + random.nextInt(8);
      loop.advanceTimeBy(Duration.ofNanos(nanos));
      tokens = Math.min(burst, tokens + nanos / 1e9 * perSecond);
      int taken = Math.min(together, (int) tokens);
      tokens -= taken;
      expected += taken;
      offer(limit, together);
      assertThat(passed).isEqualTo(expected);
    }
  }

  @Test
  void aCheckOverTheLimitTakesNoPermitAndDoesNotWait() {
    var permits = new Permits("test", new FixedLimit(1), Checks.TIMEOUT);
    var guard = new Guard(limit(1, 1), permits, Duration.ofMillis(50));
    guard.acquire(Checks.deadline(loop), Standing.ORDINARY).subscribe();
    assertThat(Checks.causeOf(guard.acquire(Checks.deadline(loop), Standing.ORDINARY).toFuture()))
        .isEqualTo(Cause.RATE_LIMIT);
    assertThat(permits.waiting()).isZero();
  }
}
