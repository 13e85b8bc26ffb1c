package dev.checkgate.simulation;

import static dev.checkgate.core.Priority.CRITICAL;
import static dev.checkgate.core.Priority.NORMAL;
import static dev.checkgate.core.Priority.SHEDDABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A flood arrives all at once, and everything counts from its first moment. */
class SurgeTest {
  private static final int AT = 8;

  @ParameterizedTest
  @CsvSource({
    "USUAL, POOL, 500, 200, 1400, 0.99",
    "USUAL, POOL, 500, 400, 1400, 0.99",
    "USUAL, POOL, 2000, 100, 5000, 0.99",
    "USUAL, POOL, 500, 200, 450, 0.99",
    "USUAL, POOL, 100, 20, 2000, 0.95",
    "USUAL, SHARING, 500, 200, 1400, 0.98",
    "MEDIUM, POOL, 500, 200, 1400, 0.99",
    "QUICK, POOL, 800, 200, 4000, 0.99",
    "SLOW, POOL, 500, 200, 1400, 0.95",
    "BIMODAL, POOL, 500, 200, 1400, 0.98",
    "LONG_TAILED, POOL, 500, 200, 1400, 0.97"
  })
  void criticalChecksLoseNothing(
      Latency latency, Kind kind, int capacity, int critical, int rate, double floor) {
    List<Share> shares =
        Trials.shares(
            "%s %s at %d, %d critical beside %d".formatted(latency, kind, capacity, critical, rate),
            world -> {
              Server server = world.server(kind, latency, capacity);
              Gateway flood = world.gateway(0, server);
              Gateway urgent = flood.caller(critical, CRITICAL, null);
              world.runUntil(AT);
              flood.offer(rate);
              return List.of(
                  urgent.onTimeShare(AT, AT + 8) / latency.inTime(),
                  (urgent.goodput(AT, AT + 5) + flood.goodput(AT, AT + 5))
                      / server.best(rate + critical));
            });
    shares.get(0).assertAbove(floor);
    shares.get(1).assertAbove(0.8);
  }

  @Test
  void quietCallersLoseNothing() {
    List<Share> shares =
        Trials.shares(
            "Four quiet callers beside a flood",
            world -> {
              Gateway gateway = world.gateway(0, world.server(Kind.POOL, Latency.USUAL, 500));
              List<Gateway> quiet =
                  IntStream.range(0, 4)
                      .mapToObj(i -> gateway.caller(50, NORMAL, "shop " + i))
                      .toList();
              world.runUntil(AT);
              gateway.caller(1400, NORMAL, "batch");
              return quiet.stream().map(each -> each.onTimeShare(AT, AT + 8)).toList();
            });
    shares.forEach(share -> share.assertAbove(0.985));
  }

  @Test
  void aLongTailBringsNoSecondCollapse() {
    List<Share> shares =
        Trials.shares(
            "LONG_TAILED, three classes",
            Trials.sweep(20),
            world -> {
              Gateway normal =
                  world.gateway(200, world.server(Kind.POOL, Latency.LONG_TAILED, 600));
              Gateway critical = normal.caller(100, CRITICAL, null);
              world.runUntil(AT);
              normal.caller(1500, SHEDDABLE, null);
              return List.of(critical.onTimeShare(AT, AT + 30) / Latency.LONG_TAILED.inTime());
            });
    shares.get(0).assertAbove(0.975);
  }

  @ParameterizedTest
  @CsvSource({
    "USUAL, 200, 1400",
    "USUAL, 100, 3000",
    "USUAL, 5, 1000",
    "FAST, 200, 4000",
    "MEDIUM, 50, 2000",
    "SLOW, 200, 1400",
    "LONG_TAILED, 200, 1400"
  })
  void withRoomForAllTheNewcomersAreServedWithinTwoSeconds(
      Latency latency, int critical, int rate) {
    List<Share> shares =
        Trials.shares(
            "Ample %s, %d critical beside %d".formatted(latency, critical, rate),
            world -> {
              Gateway flood = world.gateway(0, world.roomy(latency));
              flood.caller(critical, CRITICAL, null);
              world.runUntil(AT);
              flood.offer(rate);
              return List.of(1 - flood.shedShare(AT, AT + 2), 1 - flood.shedShare(AT + 2, AT + 3));
            });
    shares.get(1).assertAbove(0.99);
  }

  @ParameterizedTest
  @CsvSource({
    "BRISK, 500, 200, 1600, 0.88",
    "QUICK, 800, 200, 4000, 0.85",
    "MEDIUM, 500, 100, 800, 0.88",
    "USUAL, 500, 200, 1600, 0.8",
    "USUAL, 2000, 1000, 3000, 0.8"
  })
  void aValidatorThatIsMerelyFullIsNotDown(
      Latency latency, int capacity, int before, int after, double floor) {
    List<Share> shares =
        Trials.shares(
            "%s at %d, from %d to %d".formatted(latency, capacity, before, after),
            world -> {
              Server server = world.server(Kind.POOL, latency, capacity);
              Gateway gateway = world.gateway(before, server);
              world.runUntil(AT);
              gateway.offer(after);
              assertThat(gateway.downShare(AT, AT + 8)).isZero();
              return List.of(gateway.goodput(AT, AT + 5) / server.capacity());
            });
    shares.get(0).assertAbove(floor);
  }

  @ParameterizedTest
  @CsvSource({"1, 10", "1, 14", "2, 6"})
  void callsThatTimeOutOneAfterAnotherCostLaterBurstsNothing(int atOnce, int times) {
    Trials.each(
        world -> {
          world.sla = Duration.ofSeconds(1);
          world.timeout = Duration.ofMillis(830);
          Server server = world.roomy(Latency.USUAL);
          Gateway gateway = world.gateway(0, server);
          Gateway hanging = gateway.noisyCaller(0);
          inBursts(world, gateway, 3, 20, 0.3);
          inBursts(world, hanging, times, atOnce, 0.85);
          inBursts(world, gateway, 1, 1, 2);
          double from = world.loop.seconds();
          inBursts(world, gateway, 3, 20, 2);
          assertThat(gateway.onTimeShare(from - 0.1, from + 6)).isOne();
        });
  }

  private static void inBursts(World world, Gateway gateway, int bursts, int size, double gap) {
    for (int burst = 0; burst < bursts; burst++) {
      IntStream.range(0, size).forEach(check -> gateway.send());
      world.runUntil(world.loop.seconds() + gap);
    }
  }
}
