package dev.checkgate.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionPoolTest {
  private final PoolModel model = new PoolModel();

  /** Puts the validator 20 ms away, and lets the pool find that out. */
  private void far() {
    model.oneWayNanos = 20_000_000;
    model.send(1, 0.5);
    model.waited = 0;
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 1000, 5000})
  void aConnectionThatAnswersAtOnceGetsNoMoreThanItsShare(int perSecond) {
    model.quickEvery = 10;
    int checks = 10 * perSecond;
    for (int i = 0; i < checks; i++) {
      model.send(1, model.random.nextExponential() / perSecond);
    }
    assertThat((double) model.quickCalls / checks).isPositive().isLessThan(0.12);
    assertThat(model.open.size())
        .as("connections, of %d in flight", perSecond * 15 / 100)
        .isLessThan(perSecond * 2 / 5);
  }

  @ParameterizedTest
  @CsvSource({"2, 2", "5, 5", "3, 75", "60, 2", "3600, 3600"})
  void rareChecksToAFarValidatorSeldomWaitForAConnectionOrCrossItsClose(
      double first, double keepAlive) {
    model.firstRequestSeconds = first;
    model.keepAliveSeconds = keepAlive;
    far();
    for (int i = 0; i < 1000; i++) {
      model.send(1, 0.3 + Math.exp(model.random.nextDouble(-2, 3.5)));
    }
    assertThat(model.crossed).as("before its closes have been seen").isLessThanOrEqualTo(2);
    assertThat(model.waited).isLessThanOrEqualTo(10);
  }

  @Test
  void anAnnouncedKeepAliveIsNotTakenForTheWaitForAFirstRequest() {
    model.answerHeaders.add("connection", "keep-alive").add("keep-alive", "timeout=60");
    model.keepAliveSeconds = 60;
    model.firstRequestSeconds = 4;
    far();
    for (int i = 0; i < 500; i++) {
      model.send(1, model.random.nextDouble(50, 70));
    }
    assertThat(model.crossed).isZero();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 2, 10, 3600})
  void aPoolWithoutChecksStopsConnecting(double closesAfter) {
    model.firstRequestSeconds = closesAfter;
    model.keepAliveSeconds = closesAfter;
    far();
    model.send(300, 1);
    model.opened = 0;
    model.send(0, 3600);
    assertThat(model.opened).isLessThanOrEqualTo(400);
    assertThat(model.open).isEmpty();
  }

  @Test
  void laterBurstsFindMostOfTheirConnections() {
    model.keepAliveSeconds = 30;
    far();
    model.send(300, 3);
    model.waited = 0;
    for (int burst = 0; burst < 20; burst++) {
      model.send(280, 3);
    }

    assertThat(model.waited).isLessThan(20 * 280 / 10);
  }

  @Test
  void aQuietPoolShrinksAndARetiredOneClosesEverything() {
    far();
    model.send(1000, 40);
    assertThat(model.open).hasSizeBetween(1, 2);
    model.pool.retire();
    model.send(0, 1);
    assertThat(model.open).isEmpty();
  }

  @Test
  void aShorterTimeoutIsLearntFromTheValidatorsCloses() {
    far();
    model.send(50, 120);
    model.firstRequestSeconds = 3;
    model.keepAliveSeconds = 3;
    model.send(0, 65);
    for (int i = 0; i < 300; i++) {
      model.send(1, model.random.nextDouble(2.5, 3.5));
    }
    assertThat(model.crossed).isZero();
  }

  @Test
  void theOperatorsIdleTimeoutIsNeverExceeded() {
    model.idleTimeout = Duration.ofSeconds(2);
    far();
    for (int i = 0; i < 500; i++) {
      model.send(1, model.random.nextDouble(0.3, 6));
    }
    assertThat(model.longestIdle).isBetween(1_500_000_000L, 2_000_000_000L);
    assertThat(model.waited).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"near", "closes each", "no reuse"})
  void noneIsKeptWhereItWouldBeOfNoUse(String validator) {
    model.oneWayNanos = validator.equals("near") ? 25_000 : 20_000_000;
    model.closesEach = validator.equals("closes each");
    model.idleTimeout = validator.equals("no reuse") ? Duration.ZERO : null;
    model.send(10, 5);
    assertThat(model.open).isEmpty();
  }
}
