package dev.checkgate.core.limit;

import static dev.checkgate.core.Health.HEALTHY;
import static dev.checkgate.core.Health.TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.checkgate.core.Health;
import dev.checkgate.core.limit.Limit.State;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rule alone. How well it finds a validator's capacity is for the simulation to say. */
class AdaptiveLimitTest {
  private static final int CEILING = 500;
  private static final double TIMEOUT = 0.25;

  private record Call(Ticket ticket, Health health, double endsAt) {}

  private final PriorityQueue<Call> inFlight =
      new PriorityQueue<>(Comparator.comparing(Call::endsAt));
  private AdaptiveLimit rule = new AdaptiveLimit(CEILING, TIMEOUT, () -> this.now);

  /** The clock of a real event loop starts anywhere, also below zero. */
  private double now = -1e6;

  private void offer(Health health, double latency, double budget) {
    while (!inFlight.isEmpty() && inFlight.element().endsAt() <= now) {
      Call ended = inFlight.remove();
      rule.end(ended.ticket(), ended.health(), ended.endsAt());
    }
    if (inFlight.size() >= rule.limit()) {
      rule.reached(now);
    }
    if (inFlight.size() < rule.limit()) {
      var ticket = new Ticket(now, budget, inFlight.size() + 1, false);
      rule.begin(ticket);
      inFlight.add(new Call(ticket, health, now + latency));
    }
  }

  /** Checks arrive evenly, and all end alike. */
  private void run(double seconds, int perSecond, Health health, double latency) {
    for (double end = now + seconds; now < end; now += 1.0 / perSecond) {
      offer(health, latency, TIMEOUT);
    }
  }

  @Test
  void itLearnsTheBaselineAndAimsALittleAboveIt() {
    assertThat(rule.baseline()).isZero();
    assertThat(rule.target()).isZero();
    run(3, 500, HEALTHY, 0.02);
    assertThat(rule.baseline()).isCloseTo(0.02, within(1e-6));
    assertThat(rule.target()).isBetween(0.021, 0.03);
    assertThat(rule.state()).isEqualTo(State.OPEN);
  }

  @Test
  void slowerAnswersAloneLeaveItAtTheCeiling() {
    run(3, 1000, HEALTHY, 0.005);
    for (int i = 0; i < 300; i++) {
      run(0.01, 1000, HEALTHY, 0.24);
      assertThat(rule.limit()).isEqualTo(CEILING);
    }
  }

  @Test
  void aHangLeavesATrickleForTheBreakerAndIsForgottenAfterwards() {
    run(60, 500, HEALTHY, 0.15);
    run(0.5, 500, TIMED_OUT, TIMEOUT);
    assertThat(rule.state()).isEqualTo(State.OPEN);
    assertThat(rule.isClearingBacklog(now)).isTrue();
    run(3, 500, TIMED_OUT, TIMEOUT);
    assertThat(rule.state()).isEqualTo(State.DRAINING);
    assertThat(rule.isClearingBacklog(now)).isFalse();
    assertThat(rule.limit()).isBetween(2, 10);
    run(4, 500, HEALTHY, 0.15);
    assertThat(rule.state()).isEqualTo(State.OPEN);
  }

  @Test
  void callsThatTimeOutOneAtATimeLeaveItAtTheCeiling() {
    run(60, 1, HEALTHY, 0.15);
    run(60, 1, TIMED_OUT, TIMEOUT);
    assertThat(rule.limit()).isEqualTo(CEILING);
    assertThat(rule.isClearingBacklog(now)).isFalse();
  }

  @Test
  void theBacklogOfASurgeGetsTimeToDrainBeforeABreakerMayOpen() {
    run(3, 100, HEALTHY, 0.15);
    run(4.5, 1500, TIMED_OUT, TIMEOUT);
    assertThat(rule.state()).isEqualTo(State.DRAINING);
    assertThat(rule.isClearingBacklog(now)).isTrue();
    run(1, 1500, TIMED_OUT, TIMEOUT);
    assertThat(rule.isClearingBacklog(now)).isFalse();
  }

  @Test
  void theStallOfASurgeGetsLittlePatience() {
    run(3, 100, HEALTHY, 0.1);
    run(0.36, 1500, TIMED_OUT, TIMEOUT);
    assertThat(rule.state()).isEqualTo(State.DRAINING);
  }

  @Test
  void callsCutShortBeforeTheUsualAnswerCountForNothing() {
    run(3, 500, HEALTHY, 0.15);
    run(3, 500, TIMED_OUT, 0.1);
    assertThat(rule.state()).isEqualTo(State.OPEN);
  }

  @Test
  void callsCutShortBeforeASlowAnswerStartNoDrain() {
    for (int i = 0; i < 100; i++) {
      run(0.05, 20, HEALTHY, i % 2 == 0 ? 0.1 : 0.2);
    }
    run(1.5, 20, TIMED_OUT, 0.16);
    assertThat(rule.state()).isEqualTo(State.OPEN);
  }

  @Test
  void aDrainLeavesPermitsForAnOpenBreakerToRefuse() {
    run(3, 500, HEALTHY, 0.15);
    run(1, 500, TIMED_OUT, TIMEOUT);
    run(60, 500, Health.UNKNOWN, 0.01);
    assertThat(rule.limit()).isGreaterThan(1);
  }

  @Test
  void aLimitOutlastsALullButIsForgottenInTheEnd() {
    run(3, 100, HEALTHY, 0.15);
    run(1, 1500, TIMED_OUT, TIMEOUT);
    now += 30;
    run(1, 10, HEALTHY, 0.15);
    assertThat(rule.limit()).isLessThan(CEILING / 3);
    rule.reached(now + 61);
    assertThat(rule.limit()).isEqualTo(CEILING);
  }

  @Test
  void timeoutsBeforeALullAreNotHeldAgainstTheCallsAfterIt() {
    run(3, 500, HEALTHY, 0.15);
    run(0.1, 500, TIMED_OUT, 0.2);
    now += 1000;
    run(1, 500, HEALTHY, 0.15);
    assertThat(rule.limit()).isEqualTo(CEILING);
  }

  /** A NaN would hide behind the limit's lower bound, and show only as a limit that never rises. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20})
  void noCallsTakeItOutOfRangeOrKeepItDown(int seed) {
    Random random = new Random(seed);
    int ceiling = seed < 4 ? seed : CEILING;
    rule = new AdaptiveLimit(ceiling, TIMEOUT, () -> this.now);
    Health[] healths = Health.values();
    for (int spell = 0; spell < 200; spell++) {
      Health mostly = healths[random.nextInt(3)];
      double gap = Math.exp(random.nextDouble(-8, -2));
      for (int call = random.nextInt(300); call > 0; call--) {
        now += random.nextInt(500) == 0 ? random.nextDouble(30) : random.nextDouble(gap);
        double latency = random.nextInt(5) == 0 ? 0 : random.nextDouble(0.3);
        Health health = random.nextInt(4) == 0 ? healths[random.nextInt(healths.length)] : mostly;
        offer(health, latency, random.nextDouble(-0.01, TIMEOUT));
        assertThat(rule.limit()).isBetween(0, ceiling);
        assertThat(rule.target()).isFinite().isNotNegative();
      }
    }
    run(70, 1000, HEALTHY, 0.125);
    assertThat(rule.limit()).isEqualTo(ceiling);
  }
}
