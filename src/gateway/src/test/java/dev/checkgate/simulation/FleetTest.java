package dev.checkgate.simulation;

import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Many limits share one validator, and know nothing of each other. Evenness is what the limit at
 * the tenth percentile gets of an even share.
 */
class FleetTest {
  @ParameterizedTest
  @CsvSource({
    "USUAL, 2, 400, 1000, 300, 0.95, 0.8",
    "USUAL, 10, 400, 1000, 300, 0.84, 0.5",
    "USUAL, 20, 400, 500, 300, 0.95, 0.8",
    "USUAL, 40, 400, 1000, 300, 0.95, 0.7",
    "USUAL, 40, 400, 1000, 1000, 0.95, 0.7",
    "USUAL, 100, 400, 1000, 300, 0.88, 0.6",
    "MEDIUM, 40, 400, 1200, 300, 0.95, 0.6",
    "QUICK, 40, 800, 2000, 300, 0.95, 0.5",
    "LONG_TAILED, 40, 400, 1000, 300, 0.9, 0.5",
    "SLOW, 40, 400, 1000, 300, 0.9, 0.6",
    // The docs list these two as falling short.
    "USUAL, 100, 200, 500, 150, 0.5, 0.5",
    "USUAL, 40, 400, 1000, 0, 0.6, 0.25"
  })
  void theyUseAllOfItAndShareItEvenly(
      Latency latency,
      int count,
      int capacity,
      int offered,
      int before,
      double floor,
      double floorForSmallShare) {
    List<Share> shares =
        Trials.shares(
            "%s, %d limits at %d, from %d to %d"
                .formatted(latency, count, capacity, before, offered),
            world -> {
              Server server = world.server(Kind.POOL, latency, capacity);
              int workers = server.workers;
              server.workers *= 100;
              List<Gateway> fleet =
                  IntStream.range(0, count)
                      .mapToObj(i -> world.gateway((double) before / count, server))
                      .toList();
              world.runUntil(10);
              server.workers = workers;
              fleet.forEach(each -> each.offer((double) offered / count));
              double soon = world.goodput(20, 40);
              double later = world.goodput(40, 80);
              double[] served =
                  fleet.stream().mapToDouble(each -> each.goodput(40, 80)).sorted().toArray();
              return List.of(
                  soon / server.best(offered),
                  later / server.best(offered),
                  served[count / 10] * count / later);
            });
    shares.subList(0, 2).forEach(share -> share.assertAbove(floor));
    shares.get(2).assertAbove(floorForSmallShare);
  }
}
