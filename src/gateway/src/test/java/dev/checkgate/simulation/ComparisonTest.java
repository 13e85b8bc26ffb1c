package dev.checkgate.simulation;

import static dev.checkgate.core.Priority.SHEDDABLE;
import static dev.checkgate.simulation.Latency.SKEWED;
import static dev.checkgate.simulation.Latency.TIGHT;
import static dev.checkgate.simulation.Latency.WIDE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.core.limit.AdaptiveLimit;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.simulation.AmpleCapacityTest.Trouble;
import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import dev.checkgate.support.Calls;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The same cases under other limits. No constant of the adaptive limit was chosen on these cases,
 * their kinds of latency or their seeds. Each has a few seconds of light load and then a change,
 * and all of it counts.
 */
class ComparisonTest {
  private static final int CHANGE_AT = 5;
  private static final int END = 35;
  private static final int SEEDS = Integer.getInteger("simulation.seeds", 1);

  /** The gateways, of which most cases have one, and their validator. */
  private record Scene(World world, Server server, List<Gateway> fleet) {
    Gateway gateway() {
      return fleet.get(0);
    }

    void offer(double timesCapacity) {
      fleet.forEach(each -> each.offer(timesCapacity * server.capacity() / fleet.size()));
    }

    /** With room for any load, a plain proxy does the best that is possible. */
    void repeat(double period, Runnable trouble) {
      server.workers *= 100;
      for (double at = CHANGE_AT; at < END; at += period) {
        world.runUntil(at);
        trouble.run();
      }
    }
  }

  private record Case(
      String name, Kind kind, Latency latency, int capacity, int gateways, Consumer<Scene> change) {
    Case(String name, Latency latency, int capacity, Consumer<Scene> change) {
      this(name, Kind.POOL, latency, capacity, 1, change);
    }
  }

  private static void overload(Scene scene) {
    scene.offer(3);
  }

  private static final List<Case> CASES =
      List.of(
          new Case("Load doubles, within capacity", WIDE, 1500, scene -> scene.offer(0.9)),
          new Case("Threefold overload", WIDE, 700, ComparisonTest::overload),
          new Case("The same, at 25 ms", SKEWED, 700, ComparisonTest::overload),
          new Case("The same, at 180 ms", TIGHT, 700, ComparisonTest::overload),
          new Case("The same, at 80 a second", WIDE, 80, ComparisonTest::overload),
          new Case(
              "The same, calls share the workers",
              Kind.SHARING,
              WIDE,
              700,
              1,
              ComparisonTest::overload),
          new Case(
              "The same, 429 when full", Kind.REJECTING, WIDE, 700, 1, ComparisonTest::overload),
          new Case(
              "The same, callers allow 120 ms",
              SKEWED,
              700,
              scene -> {
                scene.gateway().impatientShare = 1;
                scene.gateway().impatientMillis = 120;
                scene.offer(3);
              }),
          new Case(
              "The same, through 30 gateways", Kind.POOL, WIDE, 500, 30, ComparisonTest::overload),
          new Case("Capacity falls to a third", TIGHT, 900, scene -> scene.server().workers /= 3),
          new Case(
              "Latency rises, with room to spare",
              SKEWED,
              1000,
              scene -> {
                scene.server().latency = TIGHT;
                scene.server().workers *= 20;
              }),
          new Case(
              "It stands still for 0.25 s of each 1.3 s",
              WIDE,
              1000,
              scene -> scene.repeat(1.3, () -> scene.server().freeze(0.25))),
          new Case(
              "It is three times slower for 0.4 s of each 1.7 s",
              WIDE,
              1000,
              scene ->
                  scene.repeat(
                      1.7,
                      () -> Trouble.THRICE_AS_SLOW.strike(scene.world(), scene.server(), 0.4))),
          new Case(
              "A tenth of calls get lost", WIDE, 1000, scene -> scene.server().faultShare = 0.1),
          new Case(
              "Another caller floods and gets 429",
              WIDE,
              500,
              scene -> {
                scene.server().toNoisy = Calls.status(429);
                scene.gateway().noisyCaller(500);
              }),
          new Case(
              "Critical checks beside a sudden flood",
              WIDE,
              600,
              scene -> scene.gateway().caller(1800, SHEDDABLE, null)));

  /** Each is made from a starting limit. */
  private static final List<IntFunction<Limit>> RIVALS =
      List.of(NetflixLimit::gradient2, NetflixLimit::vegas, NetflixLimit::aimd);

  private static final List<Integer> STARTS = List.of(5, 20, 50, 100, 200, 500, World.CEILING);

  /** On-time answers a second, and the most that the validator could give. */
  private record Run(double answered, double best, boolean ample) {}

  private final List<Run> plain =
      CASES.stream().map(each -> run(each, (world, workers) -> new NoLimit())).toList();

  @Test
  void losesUnderHalfAsManyAnswersAsTheBestOfNetflixsAlgorithms() {
    List<double[]> columns = new ArrayList<>();
    columns.add(
        losses(
            (world, workers) ->
                new AdaptiveLimit(World.CEILING, World.TIMEOUT_SECONDS, world.loop::seconds)));
    for (IntFunction<Limit> rival : RIVALS) {
      List<double[]> byStart =
          STARTS.stream().map(start -> losses((world, workers) -> rival.apply(start))).toList();
      double[] best = Collections.min(byStart, Comparator.comparingDouble(ComparisonTest::mean));
      columns.add(best);
      double[] eachCase =
          IntStream.range(0, CASES.size())
              .mapToDouble(
                  i -> byStart.stream().mapToDouble(losses -> losses[i]).min().orElseThrow())
              .toArray();
      System.out.println(
          "| Best start %d | With the best for each case, %.1f%% lost |"
              .formatted(STARTS.get(byStart.indexOf(best)), mean(eachCase)));
    }
    columns.add(losses((world, workers) -> new NoLimit()));
    columns.add(losses((world, workers) -> new FixedLimit(workers + workers / 10)));

    IntStream.range(0, CASES.size())
        .forEach(
            i -> print(CASES.get(i).name(), columns, losses -> "%.0f".formatted(100 - losses[i])));
    print("Answers lost, mean %", columns, losses -> "%.1f".formatted(mean(losses)));
    for (double[] rival : columns.subList(1, 1 + RIVALS.size())) {
      assertThat(mean(columns.get(0))).isLessThan(mean(rival) / 2);
    }
  }

  private static void print(String name, List<double[]> columns, Function<double[], String> cell) {
    System.out.println(
        columns.stream().map(cell).collect(joining(" | ", "| " + name + " | ", " |")));
  }

  private static double mean(double[] values) {
    return DoubleStream.of(values).average().orElseThrow();
  }

  /** The percentage of the possible answers that is lost in each case. */
  private double[] losses(BiFunction<World, Integer, Limit> limit) {
    return IntStream.range(0, CASES.size())
        .mapToDouble(
            i -> {
              double possible =
                  plain.get(i).ample() ? plain.get(i).answered() : plain.get(i).best();
              return 100 * Math.max(0, 1 - run(CASES.get(i), limit).answered() / possible);
            })
        .toArray();
  }

  private static Run run(Case each, BiFunction<World, Integer, Limit> limit) {
    List<Run> runs =
        IntStream.range(0, SEEDS).mapToObj(seed -> run(each, limit, new World(-1 - seed))).toList();
    return new Run(
        runs.stream().mapToDouble(Run::answered).average().orElseThrow(),
        runs.get(0).best(),
        runs.get(0).ample());
  }

  /**
   * A limit is made from its gateway's share of the workers, which only one set by hand is told.
   */
  private static Run run(Case each, BiFunction<World, Integer, Limit> limit, World world) {
    Server server = world.server(each.kind(), each.latency(), each.capacity());
    world.limit =
        () -> limit.apply(world, (int) Math.ceil((double) server.workers / each.gateways()));
    double light = 0.45 * each.capacity();
    List<Gateway> fleet =
        Stream.generate(() -> world.gateway(light / each.gateways(), server))
            .limit(each.gateways())
            .toList();
    world.runUntil(CHANGE_AT);
    each.change().accept(new Scene(world, server, fleet));
    double offered = fleet.get(0).perSecond * fleet.size();
    double best = (light * CHANGE_AT + server.best(offered) * (END - CHANGE_AT)) / END;
    return new Run(world.goodput(0, END), best, server.capacity() > 10 * offered);
  }
}
