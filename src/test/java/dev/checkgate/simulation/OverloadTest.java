package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** More is offered than the validator can take. Goodput is held against the best possible. */
class OverloadTest {
  private final World world = new World();

  @ParameterizedTest
  @CsvSource({
    "FAST, POOL, 400",
    "FAST, SHARING, 400",
    "FAST, POOL, 50",
    "USUAL, POOL, 400",
    "USUAL, POOL, 1000",
    "USUAL, POOL_DROPPING, 400",
    "USUAL, SHARING, 400",
    "USUAL, SHARING_DROPPING, 400",
    "USUAL, REJECTING, 400",
    "NARROW, POOL, 400",
    "SLOW, POOL, 400",
    "SLOW, POOL_DROPPING, 400",
    "SLOW, SHARING, 400",
    "LONG_TAILED, POOL, 400",
    "LONG_TAILED, POOL_DROPPING, 400"
  })
  void followsCapacityWithinFiveSeconds(Latency latency, Kind kind, int capacity) {
    Server server = world.server(kind, latency, capacity);
    server.workers = Math.max(2, server.workers);
    double offered = 3 * server.capacity();
    Gateway gateway = world.gateway(offered, server);
    double cold = world.goodput(5, 15) / server.best(offered);
    server.workers /= 2;
    double halved = world.goodput(20.3, 30) / server.best(offered);
    server.workers *= 8;
    double ample = gateway.onTimeShare(35.3, 40) / latency.inTime();
    System.out.printf("%s %s %d: %.2f %.2f %.2f%n", latency, kind, capacity, cold, halved, ample);
    assertThat(List.of(cold, halved, ample)).allMatch(share -> share > 0.9);
    assertThat(gateway.slots.limit()).isEqualTo(World.CEILING);
  }

  @ParameterizedTest
  @CsvSource({
    "USUAL, 50, 3",
    "USUAL, 5000, 1.2",
    "USUAL, 500, 10",
    "FAST, 500, 1.2",
    "FAST, 500, 10",
    "SLOW, 500, 1.2",
    "LONG_TAILED, 500, 1.2",
    "LONG_TAILED, 500, 10"
  })
  void meetsASurgeWithoutOpeningTheBreaker(Latency latency, int capacity, double overload) {
    Server server = world.server(Kind.POOL, latency, capacity);
    Gateway gateway = world.gateway(server.capacity() / 2, server);
    world.runUntil(3);
    gateway.perSecond = overload * server.capacity();
    assertThat(world.goodput(8, 18) / server.best(gateway.perSecond)).isGreaterThan(0.9);
    assertThat(gateway.downShare(0, 18)).isZero();
  }

  @ParameterizedTest
  @CsvSource({"FAST, 2", "FAST, 4", "USUAL, 2", "USUAL, 4", "SLOW, 2", "SLOW, 4"})
  void gatewaysShareAValidatorAndALateOneGetsIn(Latency latency, int count) {
    Server server = world.server(Kind.POOL, latency, 1000);
    List<Gateway> fleet = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      world.runUntil(i == count - 1 ? 8 : 0);
      fleet.add(world.gateway(3000.0 / count, server));
    }
    assertThat(world.goodput(13, 30) / server.capacity()).isGreaterThan(0.9);
    double fairShare = server.capacity() / count;
    assertThat(fleet)
        .allSatisfy(each -> assertThat(each.goodput(13, 30)).isGreaterThan(fairShare / 4));
  }

  @ParameterizedTest
  @CsvSource({"FAST, USUAL", "USUAL, FAST", "USUAL, SLOW", "USUAL, LONG_TAILED"})
  void followsALastingChangeOfLatency(Latency before, Latency after) {
    Server server = world.server(Kind.POOL, before, 500);
    world.gateway(1500, server);
    world.runUntil(8);
    server.latency = after;
    server.workers = (int) Math.round(500 * after.mean());
    assertThat(world.goodput(13, 25) / server.best(1500)).isGreaterThan(0.9);
  }

  @Test
  void aBacklogThatOpensTheBreakerDoesNotStartACycle() {
    Server server = world.server(Kind.POOL, Latency.USUAL, 2000);
    Gateway gateway = world.gateway(1500, server);
    world.runUntil(3);
    server.workers /= 10;
    assertThat(world.goodput(12, 25) / server.capacity()).isGreaterThan(0.9);
    assertThat(gateway.downShare(12, 25)).isZero();
  }

  @Test
  void aThousandAtOnceAreAdmittedAfterAnOverloadHasPassed() {
    Server server = world.server(Kind.POOL, Latency.USUAL, 200);
    Gateway gateway = world.gateway(600, server);
    world.runUntil(5);
    assertThat(gateway.slots.limit()).isLessThan(100);
    gateway.perSecond = 0;
    server.workers = 1000;
    world.runUntil(10);
    assertThat(gateway.slots.inFlight()).isZero();
    for (int i = 0; i < 1000; i++) {
      gateway.send();
    }
    assertThat(gateway.onTimeShare(10, 11)).isOne();
  }
}
