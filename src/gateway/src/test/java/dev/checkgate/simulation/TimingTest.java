package dev.checkgate.simulation;

import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Overload on other time scales: short deadlines, bursts, and very quick or slow validators. */
class TimingTest {
  @ParameterizedTest
  @CsvSource({"1, 250", "0.5, 30"})
  void callersDeadlinesNeitherHideAnOverloadNorWasteTheValidator(double share, int millis) {
    List<Share> shares =
        Trials.shares(
            "USUAL, %s of callers allow %d ms".formatted(share, millis),
            world -> {
              Server server = world.server(Kind.POOL, Latency.USUAL, 400);
              Gateway gateway = world.gateway(1200, server);
              gateway.impatientShare = share;
              gateway.impatientMillis = millis;
              return List.of(world.goodput(5, 15) / server.capacity());
            });
    shares.forEach(each -> each.assertAbove(0.9));
  }

  @ParameterizedTest
  @CsvSource({
    "MEDIUM, 200, false",
    "MEDIUM, 140, false",
    "MEDIUM, 200, true",
    "QUICK, 50, false",
    "USUAL, 230, true"
  })
  void anOverloadIsSeenThoughEveryCallerGivesUpBeforeTheTimeout(
      Latency latency, int millis, boolean leaving) {
    List<Share> shares =
        Trials.shares(
            "%s, all %s %d ms".formatted(latency, leaving ? "leave after" : "allow", millis),
            world -> {
              Server server = world.server(Kind.POOL, latency, 800);
              Gateway gateway = world.gateway(400, server);
              gateway.impatientShare = 1;
              gateway.impatientMillis = millis;
              gateway.impatientLeave = leaving;
              world.runUntil(3);
              gateway.offer(2400);
              return List.of(world.goodput(8, 15) / server.capacity());
            });
    shares.forEach(share -> share.assertAbove(0.9));
  }

  @ParameterizedTest
  @CsvSource({
    "FAST, 400, 0, 0, 3.3",
    "QUICK, 800, 0, 0, 1.7",
    "QUICK, 800, 3, 0, 1.8",
    "QUICK, 1000, 3, 30, 3.3",
    "MEDIUM, 500, 3, 0, 1.9"
  })
  void overloadSlowsAQuickValidatorsAnswersByNoMoreThanAFactor(
      Latency latency, int capacity, int calmSeconds, int stallMillis, double factor) {
    List<Share> outputAndSpeed =
        Trials.shares(
            "%s at %d after %d s, output and speed".formatted(latency, capacity, calmSeconds),
            world -> {
              Server server = world.server(Kind.POOL, latency, capacity);
              Gateway gateway = world.gateway(capacity / 2.0, server);
              world.runUntil(calmSeconds);
              gateway.offer(3 * capacity);
              // A busy host stalls the gateway now and then.
              while (world.loop.seconds() < 8 + 10) {
                world.runUntil(world.loop.seconds() + 0.4 * world.random.nextExponential());
                world.loop.stall(stallMillis / 1e3 * world.random.nextDouble());
              }
              return List.of(
                  world.goodput(8, 18) / server.capacity(),
                  1000 * latency.mean() / gateway.answerMillis(8, 18));
            });
    outputAndSpeed.get(0).assertAbove(0.95);
    outputAndSpeed.get(1).assertAbove(1 / factor, 0.8 / factor);
  }

  @ParameterizedTest
  @CsvSource({"USUAL, 600, 1, 5", "USUAL, 300, 2, 15", "QUICK, 800, 0.5, 4", "SLOW, 400, 1, 10"})
  void whatOneBurstTeachesServesTheNext(Latency latency, int capacity, double seconds, int period) {
    List<Share> shares =
        Trials.shares(
            "%s at %d, bursts of %s s every %d".formatted(latency, capacity, seconds, period),
            world -> {
              Server server = world.server(Kind.POOL, latency, capacity);
              Gateway gateway = world.gateway(capacity / 2.0, server);
              for (int burst = 0; burst < 5; burst++) {
                world.runUntil(2 + burst * period);
                gateway.offer(5 * capacity);
                world.runUntil(2 + burst * period + seconds);
                gateway.offer(0);
              }
              double later = world.goodput(2 + period, 2 + 5 * period) * period;
              return List.of(later / (server.capacity() * seconds));
            });
    shares.forEach(share -> share.assertAbove(0.9));
  }

  @ParameterizedTest
  @CsvSource({"20, 3, 0", "20, 3, 2", "100, 2, 0", "20, 4, 1", "10, 5, 0"})
  void aSurgeOnAValidatorThatTakesSecondsIsMetBeforeItsTimeout(int capacity, int times, int lull) {
    List<Share> soonAndLater =
        Trials.shares(
            "SECONDS at %d, surge to %d times after a lull of %d s"
                .formatted(capacity, times, lull),
            world -> {
              world.sla = Duration.ofSeconds(5);
              world.timeout = Duration.ofSeconds(4);
              Server server = world.server(Kind.POOL, Latency.SECONDS, capacity);
              Gateway gateway = world.gateway(capacity / 2.0, server);
              world.runUntil(8 - lull);
              gateway.offer(0);
              world.runUntil(8);
              gateway.offer(times * capacity);
              return List.of(world.goodput(8, 33) / capacity, world.goodput(43, 100) / capacity);
            });
    soonAndLater.get(0).assertAbove(0.6);
    soonAndLater.get(1).assertAbove(0.9);
  }
}
