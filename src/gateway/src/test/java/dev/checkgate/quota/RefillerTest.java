package dev.checkgate.quota;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import dev.checkgate.core.guard.Guard;
import dev.checkgate.core.guard.Precedence;
import dev.checkgate.core.guard.RateLimit;
import dev.checkgate.core.guard.TokenBucket;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.support.Calls;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Mono;
import reactor.test.scheduler.VirtualTimeScheduler;

/** A fleet on virtual time. {@link RedisQuotaIT} holds the real Redis bucket to the same rules. */
class RefillerTest {
  private static final int STEP_MILLIS = 2;

  private enum Redis {
    UP,
    DOWN,
    FROZEN
  }

  private final VirtualTimeScheduler time = VirtualTimeScheduler.create();
  private final Random random = new Random(1);
  private final List<Refiller> fleet = new ArrayList<>();
  private Redis redis = Redis.UP;
  private Duration roundTrip = Duration.ofMillis(1);
  private int limit;
  private double bucket;
  private long bucketAt;
  private int calls;
  private boolean sheddable;

  @ParameterizedTest(name = "a limit of {0}, offered {1}, Redis {2} ms away")
  @CsvSource({
    "1000, 1500 1500, 1",
    "1000, 3000 0, 1",
    "1000, 3000 100, 1",
    "1000, 1000 100, 1",
    "1000, 3000 0 0 0 0 0 0 0 0 0 0 0, 1",
    "1000, 300 300 300 300 300 300 300 300 300 300, 1",
    "1000, 3000 100, 30",
    "1000, 3000 3000, 80",
    "20, 100 3 0, 1",
    "3, 20 20 20 20 20, 1",
  })
  void theFleetAdmitsItsLimit(int perSecond, String offered, int roundTripMillis) {
    int[] rates = Arrays.stream(offered.split(" ")).mapToInt(Integer::parseInt).toArray();
    roundTrip = Duration.ofMillis(roundTripMillis);
    start(perSecond, rates.length);
    offer(2, rates);
    assertAtLimit(offer(10, rates));
  }

  @Test
  void anInstanceUnderItsShareLosesNothingToABusyOne() {
    start(1000, 3);
    offer(1, 5000, 200, 5000);
    double[] admitted = offer(10, 5000, 200, 5000);
    assertThat(admitted[1]).isCloseTo(200, withinPercentage(5));
    assertThat(admitted[0]).isCloseTo(400, withinPercentage(5));
    assertThat(admitted[2]).isCloseTo(400, withinPercentage(5));
  }

  @Test
  void oneInstanceMayUseNearlyAllOfTheLimit() {
    start(1000, 4);
    assertThat(offer(10, 900, 0, 0, 0)[0]).isCloseTo(900, withinPercentage(2));
  }

  @Test
  void theLimitFollowsLoadThatMoves() {
    start(1000, 4);
    double[] admitted = new double[4];
    for (int second = 0; second < 12; second++) {
      int[] rates = new int[4];
      rates[second % 4] = 3000;
      admitted[second % 4] += offer(1, rates)[second % 4] / 12;
    }
    assertAtLimit(admitted);
  }

  @Test
  void anIdleFleetSavesUpOneBurstAndNoMore() {
    start(1000, 2);
    offer(1, 900, 0);
    offer(1, 0, 900);
    offer(10, 0, 0);
    for (Refiller instance : fleet) {
      assertThat(IntStream.range(0, 1000).filter(check -> admits(instance)).count()).isEqualTo(50);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DOWN", "FROZEN"})
  void withoutRedisEachKeepsToItsShareAndThenRejoins(Redis fault) {
    start(1000, 2);
    offer(1, 3000, 0);
    redis = fault;
    // From the first moment, long before a frozen Redis is given up on.
    assertThat(offer(1, 3000, 0)[0]).isBetween(450.0, 550.0);
    double[] admitted = offer(10, 3000, 100);
    assertThat(admitted[0]).isCloseTo(500, withinPercentage(1));
    assertThat(admitted[1]).isCloseTo(100, withinPercentage(10));
    assertThat(fleet).noneMatch(Refiller::isShared);

    redis = Redis.UP;
    offer(3, 3000, 0);
    assertThat(fleet).allMatch(Refiller::isShared);
    assertAtLimit(offer(5, 3000, 0));
  }

  @ParameterizedTest
  @EnumSource(names = {"DOWN", "FROZEN"})
  void aShareOfLessThanOneASecondHoldsFromTheStart(Redis fault) {
    redis = fault;
    start(1, 2);
    assertThat(offer(60, 20, 0)[0]).isCloseTo(0.5, withinPercentage(5));
  }

  @Test
  void callsToRedisDoNotGrowWithLoad() {
    start(100_000, 1);
    offer(2, 0);
    assertThat(calls).isLessThanOrEqualTo(3);
    offer(2, 20_000);
    assertThat(calls).isLessThanOrEqualTo(3 + 200);
  }

  @ParameterizedTest
  @CsvSource({"1000, 1, 900", "200, 10, 10"})
  void theReserveForOthersCostsSheddableChecksNoRate(int perSecond, int instances, int each) {
    int[] rates = new int[instances];
    Arrays.fill(rates, each);
    sheddable = true;
    start(perSecond, instances);
    offer(2, rates);
    assertThat(Arrays.stream(offer(20, rates)).sum()).isGreaterThan(0.95 * each * instances);
  }

  @Test
  void theLargestLimitDoesNotOverflow() {
    start(Integer.MAX_VALUE, 1);
    assertThat(offer(1, 1000)[0]).isCloseTo(1000, withinPercentage(10));
  }

  private void assertAtLimit(double[] admitted) {
    assertThat(Arrays.stream(admitted).sum()).isBetween(limit * 0.90, limit * 1.05);
  }

  private void start(int perSecond, int instances) {
    limit = perSecond;
    int burst = (int) Math.ceil(limit / 10.0);
    bucket = burst;
    for (int i = 0; i < instances; i++) {
      var instance =
          new Refiller(
              "key",
              perSecond,
              burst,
              sheddable ? TokenBucket.reserveFor(burst) : 0,
              instances,
              this::take,
              time);
      instance.start();
      fleet.add(instance);
      time.advanceTimeBy(Duration.ofNanos(random.nextInt(1_000_000)));
    }
  }

  /** Offers each instance Poisson arrivals at its rate, and returns what it admitted a second. */
  private double[] offer(int seconds, int... rates) {
    double[] admitted = new double[rates.length];
    for (int step = 0; step < seconds * 1000 / STEP_MILLIS; step++) {
      time.advanceTimeBy(Duration.ofMillis(STEP_MILLIS));
      for (int i = 0; i < rates.length; i++) {
        double expected = rates[i] * STEP_MILLIS / 1000.0;
        for (double at = random.nextExponential(); at < expected; at += random.nextExponential()) {
          admitted[i] += admits(fleet.get(i)) ? 1.0 / seconds : 0;
        }
      }
    }
    return admitted;
  }

  private boolean admits(Refiller instance) {
    if (sheddable) {
      var permits = Calls.group(new FixedLimit(1)).permits();
      return new Guard(
              new RateLimit(instance.limiter(), new Precedence(true, false)),
              permits,
              Duration.ZERO)
          .acquire(Calls.call(time).deadline(), new Standing(Priority.SHEDDABLE, null))
          .onErrorComplete()
          .hasElement()
          .block();
    }
    return instance.limiter().tryTake(1);
  }

  private Mono<FleetBucket.Grant> take(int least, int most) {
    calls++;
    return switch (redis) {
      case UP -> Mono.just(book(least, most)).delayElement(roundTrip, time);
      case DOWN -> Mono.error(new IOException("refused"));
      case FROZEN -> Mono.<FleetBucket.Grant>never().timeout(Duration.ofSeconds(1), time);
    };
  }

  private FleetBucket.Grant book(int least, int most) {
    long now = time.now(NANOSECONDS);
    bucket = Math.min(Math.ceil(limit / 10.0), bucket + (now - bucketAt) / 1e9 * limit);
    bucketAt = now;
    int taken = Math.max(least, Math.min(most, (int) bucket));
    bucket -= taken;
    return new FleetBucket.Grant(
        taken, Duration.ofNanos((long) Math.max(0, -bucket / limit * 1e9)));
  }
}
