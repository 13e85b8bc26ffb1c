package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.settings.RouteProperties;
import dev.checkgate.support.TestSettings;
import dev.checkgate.tools.load.CapacitySearch.Finding;
import dev.checkgate.tools.load.VirtualRuns.Workers;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class AdviceTest {
  private static final RouteProperties DEFAULTS = bind(Map.of());

  private static RouteProperties bind(Map<String, String> settings) {
    return new Binder(new MapConfigurationPropertySource(settings))
        .bindOrCreate("checkgate", RouteProperties.class);
  }

  @Test
  void itKnowsTheGatewaysDefaults() {
    assertThat(Advice.DEFAULT_CEILING).isEqualTo(DEFAULTS.bulkhead().maxConcurrent());
    assertThat(Advice.DEFAULT_RATE_LIMIT).isEqualTo(DEFAULTS.rateLimit().perSecond().intValue());
  }

  @Test
  void theGatewayTakesItAndNoBoundIsBelowItsDefaultOrTheValidator() {
    for (int seed = 0; seed < 30; seed++) {
      var random = new Random(seed);
      int peak = (int) Math.pow(1e6, random.nextDouble());
      Duration timeout = Duration.ofMillis((long) Math.pow(3e6, random.nextDouble()));
      double meanMs = timeout.toMillis() * random.nextDouble();
      int inFlight = (int) Math.ceil(peak * meanMs / 1000);
      var advice =
          Advice.of(
              new Finding(peak, false, false, peak, meanMs, inFlight, List.of()),
              VirtualRuns.TARGET,
              timeout);
      RouteProperties advised = bind(advice.settings());

      assertThat(TestSettings.of(Map.copyOf(advice.settings()))).isNotNull();
      assertThat(advised.bulkhead().maxConcurrent())
          .isEqualTo(advice.maxConcurrent())
          .isGreaterThanOrEqualTo(DEFAULTS.bulkhead().maxConcurrent())
          .isGreaterThanOrEqualTo(Math.min(inFlight, 1_000_000));
      assertThat(advised.rateLimit().perSecond())
          .isGreaterThanOrEqualTo(DEFAULTS.rateLimit().perSecond())
          .isGreaterThan(BigDecimal.valueOf(peak));
    }
  }

  @ParameterizedTest
  @CsvSource({"20,100,200,250,300", "200,1800,2200,2500,3000"})
  void aValidatorWithinTheDefaultsGetsOnlyItsTimes(
      int count, int leastMs, int mostMs, int timeoutMs, int slaMs) throws InterruptedException {
    Duration timeout = Duration.ofMillis(timeoutMs);
    Finding found = new Workers(count, leastMs, mostMs).search(timeout, new Random(0));

    assertThat(Advice.of(found, VirtualRuns.TARGET, timeout).lines().lines())
        .containsExactly(
            "checkgate.validator.urls=h2c://127.0.0.1/check",
            "checkgate.validator.timeout=" + timeoutMs + "ms",
            "checkgate.sla=" + slaMs + "ms");
  }

  @Test
  void aValidatorThatSlowsUnderLoadGetsRoomForTheRateThatHeld() throws InterruptedException {
    Finding found =
        CapacitySearch.find(
            1600,
            rate ->
                Optional.of(new Step(rate, Step.Verdict.HELD, 100, rate, 400 + rate, 2400, "")));

    assertThat(Advice.of(found, VirtualRuns.TARGET, Duration.ofMillis(2500)).maxConcurrent())
        .isGreaterThan(1600 * 2);
  }

  @Test
  void aValidatorWithMoreWorkersThanTheCeilingGetsThemAllAndAShortQueue()
      throws InterruptedException {
    Duration timeout = Duration.ofMillis(2500);
    Finding found = new Workers(3000, 1800, 2200).search(timeout, new Random(0));

    assertThat(Advice.of(found, VirtualRuns.TARGET, timeout).maxConcurrent()).isBetween(3000, 3500);
  }
}
