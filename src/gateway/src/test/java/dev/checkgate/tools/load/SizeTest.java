package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.checkgate.tools.load.CapacitySearch.Finding;
import dev.checkgate.tools.load.Step.Verdict;
import dev.checkgate.tools.load.VirtualRuns.Workers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class SizeTest {
  @ParameterizedTest
  @CsvSource({
    "20,100,200,250",
    "150,100,200,250",
    "600,100,200,250",
    "8,4,6,250",
    "40,10,90,250",
    "300,195,230,250",
    "20,1800,2200,2500",
    "200,1800,2200,2500",
    "200,1000,3000,4000"
  })
  void findsTheWorkersOfASimulatedPoolAndARateThatLasts(
      int count, int leastMs, int mostMs, int timeoutMs) throws InterruptedException {
    var workers = new Workers(count, leastMs, mostMs);
    Duration timeout = Duration.ofMillis(timeoutMs);
    for (int seed = 0; seed < 5; seed++) {
      var random = new Random(seed);
      Finding found = workers.search(timeout, random);

      assertThat(found.atLeast()).isFalse();
      assertThat(found.inFlight()).isCloseTo(count, withinPercentage(15));
      assertThat(found.peakPerSecond()).isCloseTo(workers.perSecond(), withinPercentage(15));
      assertThat(found.peakPerSecond()).isGreaterThanOrEqualTo(found.capacity() * 99 / 100);
      assertThat((double) found.capacity() / workers.perSecond()).isBetween(0.6, 1.05);
      Plan longRun =
          SizeCommand.plan(found.capacity() * 9 / 10, timeout, timeout.multipliedBy(120));
      assertThat(workers.take(longRun, random).onTimePercent()).isGreaterThan(95);
    }
  }

  @Test
  void anInterruptedSearchKeepsWhatHeld() throws InterruptedException {
    Finding found =
        CapacitySearch.find(1000, rate -> rate > 100 ? Optional.empty() : step(rate, Verdict.HELD));

    assertThat(found.steps()).extracting(Step::rate).containsExactly(25, 50, 100);
    assertThat(summary(found).text()).contains("at least 100 checks", "The search was interrupted");
    assertThat(summary(CapacitySearch.find(1000, rate -> Optional.empty())).text())
        .contains("Interrupted before any rate held");
  }

  @Test
  void aValidatorSlowerThanTheTimeoutGetsOneThatFits() throws InterruptedException {
    Finding found = new Workers(200, 1999, 2000).search(Duration.ofMillis(250), new Random(0));

    assertThat(summary(found).text())
        .contains("No rate held")
        .containsPattern("try --timeout 25[05]0ms");
  }

  @Test
  void onePauseDoesNotEndTheSearch() throws InterruptedException {
    var paused = new AtomicBoolean();
    Finding found =
        CapacitySearch.find(
            1000,
            rate ->
                step(rate, rate == 200 && !paused.getAndSet(true) ? Verdict.MISSED : Verdict.HELD));

    assertThat(found.capacity()).isEqualTo(1000);
    assertThat(found.atLeast()).isTrue();
    assertThat(found.steps()).allMatch(step -> step.rate() <= 1000);
  }

  @Test
  void searchesDownwardsForASmallValidator() throws InterruptedException {
    assertThat(
            CapacitySearch.find(
                    1000, rate -> step(rate, rate <= 7 ? Verdict.HELD : Verdict.OVERWHELMED))
                .capacity())
        .isEqualTo(7);
    assertThat(CapacitySearch.find(1000, rate -> step(rate, Verdict.OVERWHELMED)).capacity())
        .isZero();
  }

  @Test
  void doesNotTakeTheGeneratorsLimitForTheValidators() throws InterruptedException {
    assertThat(
            CapacitySearch.find(
                    1000, rate -> step(rate, rate <= 400 ? Verdict.HELD : Verdict.GENERATOR_BOUND))
                .atLeast())
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "204,2xx,0,at least 50 checks,checkgate.sla=72000ms",
    "422,4xx,0,at least 50 checks,checkgate.sla=72000ms",
    "404,2xx,1,No rate held,the commonest miss was '404'"
  })
  void countsOnlyTheExpectedStatuses(
      int status,
      String expect,
      int exitCode,
      String finding,
      String advice,
      @TempDir Path folder) {
    try (var endpoint = new Endpoint()) {
      endpoint.reply = (check, response) -> response.status(status).send();
      Path json = folder.resolve("size.json");
      Path html = folder.resolve("size.html");

      Invocation run =
          Invocation.of(
              new SizeCommand(),
              endpoint.url("http") + "?key=secret",
              "--expect=" + expect,
              "--max-rate=50",
              "--step=200ms",
              "--timeout=1m",
              "--json=" + json,
              "--html=" + html);

      assertThat(run.exitCode()).isEqualTo(exitCode);
      assertThat(run.out()).contains(finding, advice);
      assertThat(html).content().contains(finding).doesNotContain("NaN", "secret");
      assertThat(JsonMapper.shared().readTree(json).propertyNames())
          .contains(
              "capacity",
              "at_least",
              "unloaded_mean_ms",
              "in_flight",
              "max_concurrent",
              "steps",
              "settings");
    }
  }

  private static Optional<Step> step(int rate, Verdict verdict) {
    return Optional.of(new Step(rate, verdict, 0, rate, 150, 200, ""));
  }

  private static SizeSummary summary(Finding found) {
    return new SizeSummary(
        Advice.of(found, VirtualRuns.TARGET, Duration.ofMillis(250)), "2xx", 250, 1000);
  }
}
