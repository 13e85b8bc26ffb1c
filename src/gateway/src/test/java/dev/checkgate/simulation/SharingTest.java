package dev.checkgate.simulation;

import static dev.checkgate.core.Priority.CRITICAL;
import static dev.checkgate.core.Priority.NORMAL;
import static dev.checkgate.core.Priority.SHEDDABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.core.Standing;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets a validator that cannot take everything. */
class SharingTest {
  @ParameterizedTest
  @CsvSource({
    "USUAL, POOL, 1000, 0.3, 0.995",
    "USUAL, POOL, 400, 0.2, 0.995",
    "USUAL, SHARING, 600, 0.2, 0.99",
    "USUAL, REJECTING, 600, 0.2, 0.9",
    "MEDIUM, POOL, 400, 0.3, 0.995",
    "QUICK, POOL, 800, 0.3, 0.995",
    "SLOW, POOL, 600, 0.2, 0.95",
    "USUAL, POOL, 100, 0.1, 0.95"
  })
  void criticalChecksStayOnTimeThroughAFloodAndAHalving(
      Latency latency, Kind kind, int capacity, double critical, double floor) {
    List<Share> shares =
        Trials.shares(
            "%s %s at %d, %s of it critical".formatted(latency, kind, capacity, critical),
            world -> {
              Server server = world.server(kind, latency, capacity);
              Gateway flood = world.gateway(capacity / 3.0, server);
              Gateway urgent = flood.caller(critical * capacity, CRITICAL, null);
              world.runUntil(3);
              flood.offer((3 - critical) * capacity);
              double before = urgent.onTimeShare(7, 17);
              double output = (urgent.goodput(7, 17) + flood.goodput(7, 17)) / server.capacity();
              server.workers /= 2;
              return List.of(before, urgent.onTimeShare(20.3, 30), output);
            });
    shares.subList(0, 2).forEach(share -> share.assertAbove(floor));
    shares.get(2).assertAbove(0.93);
  }

  @Test
  void eachClassGetsWhatThoseBeforeItLeaveAndOneThatAloneIsTooMuchIsShedInGoodOrder() {
    List<Share> shares =
        Trials.shares(
            "Three classes",
            world -> {
              Server server = world.server(Kind.POOL, Latency.USUAL, 800);
              Gateway normal = world.gateway(300, server);
              Gateway critical = normal.caller(200, CRITICAL, null);
              Gateway bulk = normal.caller(2000, SHEDDABLE, null);
              double first = Math.min(critical.onTimeShare(5, 15), normal.onTimeShare(5, 15));
              double rest = bulk.goodput(5, 15) / 300;
              critical.offer(2400);
              assertThat(normal.goodput(18, 25) + bulk.goodput(18, 25)).isLessThan(8);
              return List.of(first, rest, critical.goodput(18, 25) / 800);
            });
    shares.get(0).assertAbove(0.995);
    shares.subList(1, 3).forEach(share -> share.assertAbove(0.93));
  }

  @ParameterizedTest
  @CsvSource({
    "USUAL, 1000, 8, 40, 1",
    "USUAL, 1000, 1, 400, 1",
    "USUAL, 600, 10, 1, 200",
    "USUAL, 600, 5, 20, 10",
    "QUICK, 800, 3, 100, 3"
  })
  void aCallerWhoWantsLessThanAShareIsServedAndTheRestIsSharedEvenly(
      Latency latency, int capacity, int lights, int rate, int floods) {
    List<Share> shares =
        Trials.shares(
            "%s at %d, %d callers of %d a second beside %d floods"
                .formatted(latency, capacity, lights, rate, floods),
            world -> {
              Server server = world.server(Kind.POOL, latency, capacity);
              Gateway gateway = world.gateway(0, server);
              List<Gateway> light =
                  IntStream.range(0, lights)
                      .mapToObj(i -> gateway.caller(rate, NORMAL, "light " + i))
                      .toList();
              // Unequal floods, each well above its share.
              List<Gateway> heavy =
                  IntStream.range(0, floods)
                      .mapToObj(
                          i ->
                              gateway.caller(
                                  (2.5 + 3 * (i % 2)) * capacity / floods, NORMAL, "flood " + i))
                      .toList();
              var served =
                  heavy.stream().mapToDouble(each -> each.goodput(5, 25)).summaryStatistics();
              return List.of(
                  light.stream()
                      .mapToDouble(each -> each.onTimeShare(5, 25))
                      .average()
                      .orElseThrow(),
                  served.getSum() / (server.capacity() - lights * rate),
                  served.getMin() / served.getAverage());
            });
    shares.get(0).assertAbove(0.99);
    shares.get(1).assertAbove(0.93);
    shares.get(2).assertAbove(floods > 100 ? 0.7 : 0.93);
  }

  @Test
  void aSheddableFloodWithManyNamesTakesNothingFromACriticalClassNearCapacity() {
    List<Share> shares =
        Trials.shares(
            "Critical at 0.7 of capacity beside 2000 names",
            world -> {
              Gateway flood = world.gateway(1400, world.server(Kind.POOL, Latency.USUAL, 600));
              flood.standing = () -> new Standing(SHEDDABLE, "" + world.random.nextInt(2000));
              return List.of(flood.caller(420, CRITICAL, "shop").onTimeShare(5, 20));
            });
    shares.get(0).assertAbove(0.98);
  }

  @ParameterizedTest
  @ValueSource(ints = {300, 800, 2000})
  void aFloodOfChecksThatHangCostsCriticalOnesLittle(int hanging) {
    List<Share> shares =
        Trials.shares(
            "Critical beside " + hanging + " hanging a second",
            world -> {
              Gateway critical = world.gateway(50, world.server(Kind.POOL, Latency.USUAL, 600));
              critical.standing = () -> new Standing(CRITICAL, "shop");
              world.runUntil(5);
              critical.noisyCaller(hanging).standing = () -> new Standing(SHEDDABLE, "hangs");
              return List.of(critical.onTimeShare(5, 8), critical.onTimeShare(8, 35));
            });
    // At first, the flood looks like a surge.
    shares.get(0).assertAbove(0.8);
    shares.get(1).assertAbove(0.99);
  }

  @Test
  void aFloodThatComesAndGoesCostsALightCallerNothing() {
    List<Share> shares =
        Trials.shares(
            "A flood for one second in three",
            world -> {
              Gateway gateway = world.gateway(0, world.server(Kind.POOL, Latency.USUAL, 600));
              Gateway light = gateway.caller(150, NORMAL, "light");
              Gateway flood = gateway.caller(3000, NORMAL, "flood");
              for (int second = 5; second < 30; second++) {
                world.runUntil(second);
                flood.offer(second % 3 == 0 ? 3000 : 0);
              }
              return List.of(light.onTimeShare(5, 30));
            });
    shares.get(0).assertAbove(0.99);
  }

  @Test
  void checksThatHangCountForTheTimeThatTheyHoldAPermit() {
    Trials.each(
        world -> {
          world.limit = () -> new FixedLimit(40);
          Gateway quick = world.gateway(5000, world.roomy(Latency.QUICK));
          quick.standing = () -> new Standing(NORMAL, "quick");
          quick.noisyCaller(1000).standing = () -> new Standing(NORMAL, "hangs");
          // Half of the permits, at 10 ms each.
          assertThat(quick.goodput(2, 8)).isBetween(1900.0, 2100.0);
        });
  }

  @Test
  void aCallerWhoKeepsItsNameDoesAboutAsWellAsEverNewNames() {
    Trials.each(
        world -> {
          Gateway names = world.gateway(1500, world.server(Kind.POOL, Latency.USUAL, 500));
          names.standing = () -> new Standing(NORMAL, "" + world.random.nextLong());
          List<Gateway> steady =
              IntStream.range(0, 50)
                  .mapToObj(i -> names.caller(0.2, NORMAL, "steady " + i))
                  .toList();
          assertThat(names.goodput(5, 45)).isGreaterThan(465);
          double served =
              steady.stream().mapToDouble(each -> each.goodput(5, 45)).average().orElseThrow();
          assertThat(served / 0.2).isGreaterThan(0.75 * names.onTimeShare(5, 45));
        });
  }
}
