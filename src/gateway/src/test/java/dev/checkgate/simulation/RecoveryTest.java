package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.core.limit.AdaptiveLimit;
import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import dev.checkgate.support.Calls;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The limit is far below what the validator can take, and no history says how far. */
class RecoveryTest {
  private static final int JUMP_AT = 3;

  private static final List<Latency> ORDINARY =
      List.of(
          Latency.FAST,
          Latency.USUAL,
          Latency.NARROW,
          Latency.SLOW,
          Latency.LONG_TAILED,
          Latency.BIMODAL);

  @ParameterizedTest
  @CsvSource({
    "FAST, 1000000, 0, 5000, 1.5",
    "USUAL, 1000000, 0, 2000, 1.5",
    "USUAL, 1000000, 1, 5000, 3",
    "USUAL, 1000000, 20, 300, 0.5",
    "USUAL, 1000000, 20, 5000, 3",
    "USUAL, 200, 0, 300, 1.5",
    "USUAL, 200, 20, 300, 0.5",
    "USUAL, 1000, 1, 3000, 1.5",
    "SLOW, 1000000, 0, 5000, 0.5",
    "SLOW, 1000000, 20, 2000, 3",
    "LONG_TAILED, 1000000, 1, 2000, 1.5"
  })
  void theValidatorPausesAsLoadJumps(
      Latency latency, int capacity, int before, int after, double seconds) {
    assertRecovers(
        "%s at %d, paused %s s".formatted(latency, capacity, seconds),
        world -> {
          Server server = world.server(Kind.POOL, latency, capacity);
          jump(world, server, before, after);
          server.pausedUntil = JUMP_AT + seconds;
          return sharesAfter(world, server, after, JUMP_AT + seconds);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "FAST, 1000000, 1, 2000, 3",
    "USUAL, 1000000, 0, 2000, 1.5",
    "USUAL, 1000000, 1, 300, 0.5",
    "USUAL, 1000000, 20, 5000, 3",
    "USUAL, 200, 0, 300, 1.5",
    "USUAL, 200, 20, 300, 3",
    "SLOW, 1000000, 0, 2000, 3",
    "LONG_TAILED, 1000000, 0, 2000, 1.5"
  })
  void theValidatorIsColdAsLoadJumps(
      Latency latency, int capacity, int before, int after, double seconds) {
    assertRecovers(
        "%s at %d, cold for %s s".formatted(latency, capacity, seconds),
        world -> {
          Server server = world.server(Kind.POOL, latency, capacity);
          jump(world, server, before, after);
          // Calls take 400 ms longer at first, and speed up in ten steps.
          for (int step = 1; step <= 10; step++) {
            server.slowdown = 1 + 0.04 * (11 - step) / latency.mean();
            world.runUntil(JUMP_AT + seconds * step / 10);
          }
          server.slowdown = 1;
          return sharesAfter(world, server, after, JUMP_AT + seconds);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "FAST, 1000000, 0, 2000, 0.4",
    "USUAL, 1000000, 0, 5000, 0.1",
    "USUAL, 1000000, 1, 2000, 0.25",
    "USUAL, 1000000, 20, 300, 0.4",
    "USUAL, 200, 0, 300, 0.1",
    "USUAL, 200, 0, 300, 0.4",
    "SLOW, 1000000, 0, 2000, 0.25",
    "LONG_TAILED, 1000000, 0, 2000, 0.4"
  })
  void theGatewayKeepsStallingAsLoadJumps(
      Latency latency, int capacity, int before, int after, double stall) {
    assertRecovers(
        "%s at %d, stalls of %s s".formatted(latency, capacity, stall),
        world -> {
          Server server = world.server(Kind.POOL, latency, capacity);
          jump(world, server, before, after);
          for (double at = JUMP_AT + 0.1; at + stall < JUMP_AT + 3; at += stall + 0.2) {
            world.runUntil(at);
            world.loop.stall(stall);
          }
          return sharesAfter(world, server, after, JUMP_AT + 3);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "FAST, 200, 20, 3000",
    "USUAL, 20, 20, 300",
    "USUAL, 20, 100, 1500",
    "USUAL, 50, 20, 2000",
    "USUAL, 50, 100, 4000",
    "SLOW, 50, 100, 4000",
    "LONG_TAILED, 50, 100, 4000"
  })
  void capacityGrowsManyTimesOver(Latency latency, int capacity, int times, int offered) {
    // So small a validator gives few samples, and one run in 200 is slow to recover by chance.
    assertRecovers(
        "%s at %d, grown %d times".formatted(latency, capacity, times),
        Trials.sweep(10),
        world -> {
          Server server = world.server(Kind.POOL_DROPPING, latency, capacity);
          Gateway gateway = world.gateway(offered, server);
          world.runUntil(10);
          assertThat(gateway.permits.limit()).isLessThan(50);
          server.workers *= times;
          return sharesAfter(world, server, offered, 10);
        });
  }

  @ParameterizedTest
  @CsvSource({"2000, 0.25", "5000, 0.29", "200, 0.25"})
  void aReloadKeepsWhatTheLimitHasLearnt(int ceiling, double timeout) {
    Trials.each(
        world -> {
          Server server = world.server(Kind.POOL, Latency.USUAL, 400);
          Gateway gateway = world.gateway(1200, server);
          world.runUntil(10);
          int learnt = gateway.permits.limit();
          gateway.permits.reconfigure(
              new AdaptiveLimit(ceiling, timeout, world.loop::seconds),
              Duration.ofMillis((long) (1000 * timeout)));
          assertThat(gateway.permits.limit()).isEqualTo(learnt);
          assertThat(world.goodput(10, 13) / server.best(1200)).isGreaterThan(0.93);
          server.workers *= 100;
          world.runUntil(30);
          assertThat(gateway.permits.limit()).isBetween(Math.min(ceiling, 220), ceiling);
        });
  }

  /** Whatever the rule has come to believe, a healthy validator gets its load back. */
  @Test
  void noRunOfFaultsLeavesTheLimitStuck() {
    List<Share> soonAndLater =
        Trials.shares(
            "Random faults",
            Math.max(20, Trials.sweep(100)),
            world -> {
              Server server = world.server(Kind.POOL_DROPPING, Latency.USUAL, 300);
              Gateway gateway = world.gateway(200, server);
              while (world.loop.seconds() < 30) {
                strike(world, server, gateway);
              }
              server.latency = anyOf(world, ORDINARY);
              server.workers = 100_000;
              server.faultShare = 0;
              gateway.offer(500);
              double wellAt = world.loop.seconds();
              return Stream.of(5, 60)
                  .map(
                      after ->
                          gateway.onTimeShare(wellAt + after, wellAt + after + 2)
                              / server.latency.inTime())
                  .toList();
            });
    // A limit of a permit or two has few answers to learn from, so some runs take long.
    assertThat(soonAndLater.get(0).mean()).isGreaterThan(0.85);
    soonAndLater.get(1).assertAbove(0.97, 0.9);
  }

  /** Up to 3 s of any latency, capacity, loss and load, now and then with a stall. */
  private static void strike(World world, Server server, Gateway gateway) {
    Random random = world.random;
    server.latency = anyOf(world, ORDINARY);
    server.workers = (int) Math.max(1, server.latency.mean() * Math.exp(random.nextDouble(2, 8)));
    server.faultShare = anyOf(world, List.of(0.0, 0.0, 0.3, 0.9, 1.0));
    server.fault = random.nextInt(3) == 0 ? Calls.status(503) : null;
    gateway.offer(Math.exp(random.nextDouble(1, 7.5)));
    world.loop.stall(random.nextInt(4) == 0 ? random.nextDouble(0.5) : 0);
    world.runUntil(world.loop.seconds() + random.nextDouble(0.2, 3));
    assertThat(gateway.permits.limit()).isBetween(1, World.CEILING);
  }

  private static <T> T anyOf(World world, List<T> choices) {
    return choices.get(world.random.nextInt(choices.size()));
  }

  /** One check and a trickle, and then the load. */
  private static void jump(World world, Server server, int before, int after) {
    Gateway gateway = world.gateway(before, server);
    gateway.send();
    world.runUntil(JUMP_AT);
    gateway.offer(after);
  }

  /** The first seconds count on their own, so that a late recovery cannot hide in a mean. */
  private static List<Double> sharesAfter(World world, Server server, int offered, double wellAt) {
    double best = server.best(offered);
    return List.of(
        world.goodput(wellAt + 5, wellAt + 7) / best,
        world.goodput(wellAt + 7, wellAt + 10) / best);
  }

  private static void assertRecovers(String name, Function<World, List<Double>> scenario) {
    assertRecovers(name, Trials.SEEDS, scenario);
  }

  private static void assertRecovers(
      String name, int seeds, Function<World, List<Double>> scenario) {
    Trials.shares(name, seeds, scenario).forEach(share -> share.assertAbove(0.9));
  }
}
