package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The limit is far below what the validator can take, and no history says how far. */
class RecoveryTest {
  private static final int JUMP_AT = 3;

  private final World world = new World();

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
    Server server = world.server(Kind.POOL, latency, capacity);
    jump(server, before, after);
    server.pausedUntil = JUMP_AT + seconds;
    assertRecovers(server, after, JUMP_AT + seconds);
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
    Server server = world.server(Kind.POOL, latency, capacity);
    jump(server, before, after);
    // Calls take 400 ms longer at first, and speed up in ten steps.
    for (int step = 1; step <= 10; step++) {
      server.slowdown = 1 + 0.04 * (11 - step) / latency.mean();
      world.runUntil(JUMP_AT + seconds * step / 10);
    }
    server.slowdown = 1;
    assertRecovers(server, after, JUMP_AT + seconds);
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
    Server server = world.server(Kind.POOL, latency, capacity);
    jump(server, before, after);
    for (double at = JUMP_AT + 0.1; at + stall < JUMP_AT + 3; at += stall + 0.2) {
      world.runUntil(at);
      world.loop.stall(stall);
    }
    assertRecovers(server, after, JUMP_AT + 3);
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
    Server server = world.server(Kind.POOL_DROPPING, latency, capacity);
    Gateway gateway = world.gateway(offered, server);
    world.runUntil(10);
    assertThat(gateway.slots.limit()).isLessThan(50);
    server.workers *= times;
    assertRecovers(server, offered, 10);
  }

  /** One check and a trickle, and then the load. */
  private void jump(Server server, int before, int after) {
    Gateway gateway = world.gateway(before, server);
    gateway.send();
    world.runUntil(JUMP_AT);
    gateway.perSecond = after;
    gateway.arriveAfresh();
  }

  /** The first seconds count on their own, so that a late recovery cannot hide in a mean. */
  private void assertRecovers(Server server, int offered, double wellAt) {
    assertThat(world.goodput(wellAt + 5, wellAt + 7) / server.best(offered)).isGreaterThan(0.9);
    assertThat(world.goodput(wellAt + 7, wellAt + 12) / server.best(offered)).isGreaterThan(0.9);
  }
}
