package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.checkgate.tools.load.CapacitySearch.Finding;
import dev.checkgate.tools.load.CapacitySearch.Step;
import dev.checkgate.tools.load.CapacitySearch.Verdict;
import dev.checkgate.tools.load.Ending.Kind;
import dev.checkgate.tools.load.wire.Target;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

class SizeTest {
  private static final Target TARGET = Target.of(URI.create("h2c://127.0.0.1"), 0);

  @ParameterizedTest
  @CsvSource({"20,100,200", "150,100,200", "1000,100,200", "8,4,6", "40,10,90", "300,195,230"})
  void findsTheWorkersOfASimulatedPoolWithin15Percent(int workers, int leastMs, int mostMs)
      throws InterruptedException {
    for (int seed = 0; seed < 5; seed++) {
      var random = new Random(seed);
      Finding found =
          CapacitySearch.find(10_000, rate -> pool(workers, leastMs, mostMs, rate, random));

      assertThat(found.atLeast()).isFalse();
      assertThat(found.capacity())
          .isCloseTo(workers * 2000 / (leastMs + mostMs), withinPercentage(15));
      assertThat(found.inFlight()).isCloseTo(workers, withinPercentage(15));
    }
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
    "204,0,at least 50 checks,checkgate.rate-limit.per-second=50",
    "404,1,No rate held,the commonest miss was '404'"
  })
  void countsOnlyA2xx(int status, int exitCode, String finding, String advice) {
    DisposableServer server =
        HttpServer.create()
            .host("127.0.0.1")
            .handle((request, response) -> request.receive().then(response.status(status).send()))
            .bindNow();
    try {
      Invocation run =
          Invocation.of(
              new SizeCommand(),
              "http://127.0.0.1:" + server.port(),
              "--max-rate=50",
              "--step=200ms",
              "--timeout=1m");

      assertThat(run.exitCode()).isEqualTo(exitCode);
      assertThat(run.out()).contains(finding, advice);
    } finally {
      server.disposeNow();
    }
  }

  private static Step step(int rate, Verdict verdict) {
    return new Step(rate, verdict, 0, 150, 200, "");
  }

  /** Workers behind a queue, on virtual time. */
  private static Step pool(int workers, int leastMs, int mostMs, int rate, Random random) {
    var plan =
        new Plan(rate, Duration.ofSeconds(3), Duration.ofMillis(250), Duration.ofSeconds(10));
    var tally = new Tally(plan, TARGET);
    var freeAt = new PriorityQueue<>(Collections.nCopies(workers, 0L));
    for (long check = 0; check < plan.checks(); check++) {
      long due = plan.dueAfter(check);
      long done =
          Math.max(due, freeAt.remove())
              + random.nextLong(leastMs * 1_000_000L, mostMs * 1_000_000L);
      freeAt.add(done);
      tally.issued(due, 0);
      tally.ended(0, due, 0, done - due, new Ending(Kind.SUCCESS, "200", null));
    }
    return SizeCommand.judge(tally.result("HTTP/2"), 99);
  }
}
