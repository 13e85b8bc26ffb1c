package dev.checkgate.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Health;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rule alone. How well it finds a validator's capacity is for the simulation to say. */
class AdaptiveLimitTest {
  private static final int CEILING = 500;

  private final AdaptiveLimit rule = new AdaptiveLimit(CEILING);

  /** The clock of a real event loop starts anywhere, also below zero. */
  private double now = -1e6;

  /** Calls end evenly for so many timeouts, each sent among as many as the limit allows. */
  private void run(double timeouts, Health health, double latency, int wanted) {
    for (double end = now + timeouts; now < end; now += latency / Math.min(wanted, rule.limit())) {
      if (wanted > rule.limit()) {
        rule.reached(now);
      }
      rule.record(new Reading(health, latency, Math.min(wanted, rule.limit()), now));
    }
  }

  @Test
  void slowerAnswersAloneLeaveItAtTheCeiling() {
    run(10, Health.HEALTHY, 0.1, 100);
    run(10, Health.HEALTHY, 0.95, 400);
    assertThat(rule.limit()).isEqualTo(CEILING);
  }

  @Test
  void aHangLeavesATrickleUntilABreakerOpens() {
    run(10, Health.HEALTHY, 0.6, 100);
    double hungAt = now;
    run(0.3, Health.TIMED_OUT, 1, 160);
    assertThat(rule.limit()).isBetween(1, 10);
    assertThat(rule.isExhausted(now)).isFalse();

    run(2, Health.TIMED_OUT, 1, 160);
    assertThat(rule.isExhausted(now)).isTrue();
    rule.undoCutsSince(hungAt);
    assertThat(rule.limit()).isEqualTo(CEILING);
    run(2, Health.HEALTHY, 0.6, 100);
    assertThat(rule.limit()).isEqualTo(CEILING);
    assertThat(rule.isExhausted(now)).isFalse();
  }

  @Test
  void aRunOfAnswersToOlderCallsEndsASilenceButAStrayDoesNot() {
    run(10, Health.HEALTHY, 0.6, 100);
    run(0.3, Health.TIMED_OUT, 1, 160);
    double silentSince = now - 0.2;
    rule.record(new Reading(Health.HEALTHY, now - silentSince + 0.4, 100, now));
    assertThat(rule.limit()).isLessThan(10);
    for (int i = 0; i < 10; i++) {
      rule.record(new Reading(Health.HEALTHY, now - silentSince + 0.4, 100, now));
    }
    assertThat(rule.limit()).isEqualTo(CEILING);
  }

  @Test
  void aSilenceDoesNotOutlastTheTrafficThatMetIt() {
    run(10, Health.HEALTHY, 0.6, 100);
    run(0.3, Health.TIMED_OUT, 1, 160);
    assertThat(rule.limit()).isLessThan(10);
    rule.reached(now + 60);
    assertThat(rule.limit()).isEqualTo(CEILING);
  }

  @Test
  void missesBeforeALullAreNotHeldAgainstTheCallsAfterIt() {
    run(10, Health.HEALTHY, 0.6, 100);
    run(0.1, Health.TIMED_OUT, 1, 160);
    now += 1000;
    rule.record(new Reading(Health.TIMED_OUT, 1, 100, now));
    assertThat(rule.limit()).isEqualTo(CEILING);
  }

  @Test
  void aQueueGetsTimeToDrainBeforeABreakerMayOpen() {
    run(10, Health.HEALTHY, 0.6, 100);
    run(0.5, Health.HEALTHY, 0.98, 160);
    run(Silence.DRAIN_TIME - 1, Health.TIMED_OUT, 1, 160);
    assertThat(rule.isExhausted(now)).isFalse();
    run(2, Health.TIMED_OUT, 1, 160);
    assertThat(rule.isExhausted(now)).isTrue();
  }

  /** A NaN would hide behind the limit's lower bound, and show only as a limit that never rises. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
  void noReadingsTakeItOutOfRangeOrKeepItDown(int seed) {
    Random random = new Random(seed);
    Health[] healths = {Health.HEALTHY, Health.OVERLOADED, Health.TIMED_OUT};
    for (int spell = 0; spell < 200; spell++) {
      Health mostly = healths[random.nextInt(3)];
      for (int call = random.nextInt(60); call > 0; call--) {
        now += random.nextInt(50) == 0 ? random.nextDouble(30) : random.nextDouble(0.05);
        double latency = random.nextInt(5) == 0 ? 0 : random.nextDouble(1.5);
        Health health = random.nextInt(4) == 0 ? healths[random.nextInt(3)] : mostly;
        rule.record(new Reading(health, latency, random.nextInt(1, CEILING + 1), now));
        rule.reached(now);
        assertThat(rule.limit()).isBetween(1, CEILING);
      }
      if (random.nextInt(10) == 0) {
        rule.undoCutsSince(now - random.nextDouble(5));
      }
    }
    run(80, Health.HEALTHY, 0.5, 200);
    assertThat(rule.limit()).isEqualTo(CEILING);
  }
}
