package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * More is offered than the validator can take. Goodput is held against the best possible. A floor
 * under 0.9 marks a case that docs/adaptive-limit.md lists as falling short.
 */
class OverloadTest {
  @ParameterizedTest
  @CsvSource({
    "FAST, POOL, 400, 0, 0.9",
    "FAST, SHARING, 400, 0, 0.9",
    "FAST, CONTENDED, 400, 0, 0.65",
    "FAST, POOL, 400, 0.3, 0.9",
    "USUAL, POOL, 1000, 0, 0.9",
    "USUAL, POOL, 400, 0, 0.9",
    "USUAL, POOL, 400, 0.3, 0.9",
    "USUAL, POOL_DROPPING, 400, 0, 0.9",
    "USUAL, SHARING, 400, 0, 0.9",
    "USUAL, SHARING_DROPPING, 400, 0, 0.9",
    "USUAL, REJECTING, 400, 0, 0.9",
    "NARROW, POOL, 400, 0, 0.9",
    "SLOW, POOL, 400, 0, 0.9",
    "SLOW, POOL, 400, 0.05, 0.9",
    "SLOW, POOL_DROPPING, 400, 0, 0.9",
    "SLOW, SHARING, 400, 0, 0.9",
    "BIMODAL, POOL, 400, 0, 0.9",
    "LONG_TAILED, POOL, 400, 0, 0.9",
    "LONG_TAILED, POOL_DROPPING, 400, 0, 0.9",
    "LONG_TAILED, REJECTING, 400, 0, 0.85",
    "LONG_TAILED, SHARING, 400, 0, 0.55",
    "LONG_TAILED, CONTENDED, 1200, 0, 0.6",
    "USUAL, CONTENDED, 1200, 0, 0.7",
    "NARROW, CONTENDED, 1200, 0, 0.65",
    "USUAL, POOL, 50, 0, 0.85",
    "SLOW, POOL, 400, 0.3, 0.75",
    "SLOW, POOL, 50, 0, 0.6",
    "LONG_TAILED, POOL, 50, 0, 0.7",
    "BORDERLINE, POOL, 400, 0, 0.7",
    "USUAL, POOL, 20, 0, 0.7"
  })
  void followsCapacityWithinFiveSeconds(
      Latency latency, Kind kind, int capacity, double loss, double floor) {
    List<Share> shares =
        Trials.shares(
            "%s %s at %d, loss %s".formatted(latency, kind, capacity, loss),
            world -> {
              Server server = world.server(kind, latency, capacity);
              server.faultShare = loss;
              double offered = 3 * server.capacity();
              world.gateway(offered, server);
              double cold = world.goodput(5, 15) / server.best(offered);
              server.workers /= 2;
              double halved = world.goodput(20.3, 30) / server.best(offered);
              server.workers *= 200;
              return List.of(cold, halved, world.goodput(35.3, 38) / server.best(offered));
            });
    shares.forEach(share -> share.assertAbove(floor));
  }

  @ParameterizedTest
  @CsvSource({
    "USUAL, POOL, 50, 3",
    "USUAL, POOL, 5000, 1.2",
    "USUAL, POOL, 500, 10",
    "USUAL, SHARING, 500, 3",
    "FAST, POOL, 500, 1.2",
    "FAST, POOL, 500, 10",
    "SLOW, POOL, 500, 1.2",
    "SLOW, POOL, 500, 10",
    "LONG_TAILED, POOL, 500, 1.2",
    "LONG_TAILED, POOL, 500, 10"
  })
  void meetsASurgeWithoutOpeningTheBreaker(Latency latency, Kind kind, int capacity, double times) {
    List<Share> shares =
        Trials.shares(
            "%s %s at %d, surge to %s times".formatted(latency, kind, capacity, times),
            world -> {
              Server server = world.server(kind, latency, capacity);
              Gateway gateway = world.gateway(server.capacity() / 2, server);
              world.runUntil(3);
              gateway.perSecond = times * server.capacity();
              assertThat(gateway.downShare(0, 14)).isZero();
              return List.of(world.goodput(8, 14) / server.best(gateway.perSecond));
            });
    shares.forEach(share -> share.assertAbove(0.9));
  }

  @ParameterizedTest
  @CsvSource({"FAST, 2", "FAST, 4", "USUAL, 2", "USUAL, 4", "SLOW, 2", "SLOW, 4", "LONG_TAILED, 4"})
  void gatewaysShareAValidatorAndALateOneGetsIn(Latency latency, int count) {
    List<Share> totalAndSmallest =
        Trials.shares(
            "%s, %d gateways".formatted(latency, count),
            world -> {
              Server server = world.server(Kind.POOL, latency, 600);
              List<Gateway> fleet = new ArrayList<>();
              for (int i = 0; i < count; i++) {
                world.runUntil(i == count - 1 ? 8 : 0);
                fleet.add(world.gateway(1800.0 / count, server));
              }
              double total = world.goodput(13, 30);
              double smallest =
                  fleet.stream().mapToDouble(each -> each.goodput(13, 30)).min().orElseThrow();
              return List.of(total / server.best(1800), smallest * count / total);
            });
    totalAndSmallest.get(0).assertAbove(0.9, 0.75);
    totalAndSmallest.get(1).assertAbove(1.0 / 3);
  }

  @ParameterizedTest
  @CsvSource({
    "FAST, USUAL, 0.9",
    "USUAL, FAST, 0.9",
    "USUAL, SLOW, 0.9",
    "USUAL, LONG_TAILED, 0.9",
    "SLOW, USUAL, 0.9",
    "FAST, SLOW, 0.85"
  })
  void followsALastingChangeOfLatency(Latency before, Latency after, double floor) {
    List<Share> shares =
        Trials.shares(
            before + " becomes " + after,
            world -> {
              Server server = world.server(Kind.POOL, before, 500);
              world.gateway(1500, server);
              world.runUntil(8);
              server.latency = after;
              server.workers = (int) Math.round(500 * after.mean());
              return List.of(world.goodput(13, 20) / server.best(1500));
            });
    shares.forEach(share -> share.assertAbove(floor));
  }

  @Test
  void aBacklogThatOpensTheBreakerDoesNotStartACycle() {
    List<Share> soonAndLater =
        Trials.shares(
            "USUAL, capacity falls to a tenth",
            world -> {
              Server server = world.server(Kind.POOL, Latency.USUAL, 2000);
              Gateway gateway = world.gateway(1500, server);
              world.runUntil(3);
              server.workers /= 10;
              assertThat(gateway.downShare(12, 25)).isZero();
              double best = server.capacity();
              return List.of(world.goodput(10, 12) / best, world.goodput(12, 25) / best);
            });
    soonAndLater.forEach(share -> share.assertAbove(0.9));
  }

  @Test
  void severalOverloadedValidatorsAllStayAtFullOutput() {
    for (Latency other : List.of(Latency.USUAL, Latency.FAST)) {
      List<Share> shares =
          Trials.shares(
              "Two USUAL validators and one " + other,
              world -> {
                Server first = world.server(Kind.POOL, Latency.USUAL, 400);
                Server second = world.server(Kind.POOL, Latency.USUAL, 400);
                world.gateway(2500, first, second, world.server(Kind.POOL, other, 400));
                double all = world.goodput(5, 15) / 1200;
                first.faultShare = 1;
                return List.of(all, world.goodput(20.3, 26) / 800);
              });
      shares.forEach(share -> share.assertAbove(0.9));
    }
  }

  @Test
  void aThousandAtOnceAreAdmittedOnceAnOverloadIsForgotten() {
    Trials.each(
        world -> {
          Server server = world.server(Kind.POOL, Latency.USUAL, 200);
          Gateway gateway = world.gateway(600, server);
          world.runUntil(5);
          assertThat(gateway.permits.limit()).isLessThan(100);
          gateway.perSecond = 0;
          server.workers = 1000;
          world.runUntil(70);
          assertThat(gateway.permits.inFlight()).isZero();
          for (int i = 0; i < 1000; i++) {
            gateway.send();
          }
          assertThat(gateway.onTimeShare(70, 71)).isOne();
          assertThat(gateway.permits.limit()).isEqualTo(World.CEILING);
        });
  }

  @Test
  void aValidatorThatAnswers429IsSparedMostOfTheExcess() {
    Trials.each(
        world -> {
          Server server = world.server(Kind.REJECTING, Latency.USUAL, 400);
          world.gateway(2000, server);
          world.runUntil(5);
          int before = server.received;
          world.runUntil(15);
          assertThat(server.received - before).isBetween(3600, 6000);
        });
  }
}
