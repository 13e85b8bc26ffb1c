package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.core.limit.AdaptiveLimit;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import dev.checkgate.support.Calls;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The same cases under other limits. No constant of the adaptive limit was chosen on these cases or
 * their kinds of latency. Each has 15 s of light load, a change, and 30 s that count.
 */
class ComparisonTest {
  private static final int CHANGE_AT = 15;
  private static final int SECONDS = 30;
  private static final int SEEDS = Integer.getInteger("simulation.seeds", 1);

  private record Case(
      String name, Kind kind, Latency latency, int capacity, BiConsumer<Server, Gateway> change) {}

  /** Each is made from the validator's number of workers, which only the last one is told. */
  private static final List<IntFunction<Limit>> LIMITS =
      List.of(
          workers -> new AdaptiveLimit(World.CEILING, World.TIMEOUT_SECONDS),
          workers -> NetflixLimit.gradient2(),
          workers -> NetflixLimit.vegas(),
          workers -> NetflixLimit.aimd(),
          workers -> new FixedLimit(World.CEILING),
          workers -> new FixedLimit(workers + workers / 10));

  private static final List<Case> CASES =
      List.of(
          new Case(
              "Load doubles, within capacity",
              Kind.POOL,
              Latency.WIDE,
              1500,
              (server, gateway) -> gateway.offer(1350)),
          new Case("Threefold overload", Kind.POOL, Latency.WIDE, 700, ComparisonTest::overload),
          new Case("The same, at 25 ms", Kind.POOL, Latency.SKEWED, 700, ComparisonTest::overload),
          new Case("The same, at 180 ms", Kind.POOL, Latency.TIGHT, 700, ComparisonTest::overload),
          new Case(
              "The same, at 80 a second", Kind.POOL, Latency.WIDE, 80, ComparisonTest::overload),
          new Case(
              "The same, calls share the workers",
              Kind.SHARING,
              Latency.WIDE,
              700,
              ComparisonTest::overload),
          new Case(
              "The same, 429 when full",
              Kind.REJECTING,
              Latency.WIDE,
              700,
              ComparisonTest::overload),
          new Case(
              "The same, callers allow 120 ms",
              Kind.POOL,
              Latency.SKEWED,
              700,
              (server, gateway) -> {
                gateway.impatientShare = 1;
                gateway.impatientMillis = 120;
                overload(server, gateway);
              }),
          new Case(
              "Capacity falls to a third",
              Kind.POOL,
              Latency.TIGHT,
              900,
              (server, gateway) -> server.workers /= 3),
          new Case(
              "Latency rises, with room to spare",
              Kind.POOL,
              Latency.SKEWED,
              1000,
              (server, gateway) -> {
                server.latency = Latency.TIGHT;
                server.workers *= 20;
              }),
          new Case(
              "A tenth of calls get lost",
              Kind.POOL,
              Latency.WIDE,
              1000,
              (server, gateway) -> server.faultShare = 0.1),
          new Case(
              "Another caller floods and gets 429",
              Kind.POOL,
              Latency.WIDE,
              500,
              (server, gateway) -> {
                server.toNoisy = Calls.status(429);
                gateway.noisyCaller(500);
              }));

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void losesUnderHalfAsManyAnswersAsTheBestOfNetflixsAlgorithms(boolean evenArrivals) {
    double[] lost = new double[LIMITS.size()];
    List<String> behind = new ArrayList<>();
    for (Case each : CASES) {
      List<Double> shares =
          Trials.shares(
                  each.name() + (evenArrivals ? ", even" : ", random"),
                  SEEDS,
                  world -> {
                    int seed = world.random.nextInt();
                    return LIMITS.stream()
                        .map(limit -> run(each, limit, seed, evenArrivals))
                        .toList();
                  })
              .stream()
              .map(Share::mean)
              .toList();
      IntStream.range(0, lost.length).forEach(i -> lost[i] += 1 - shares.get(i));
      if (shares.subList(1, 4).stream().anyMatch(share -> share > shares.get(0) + 0.03)) {
        behind.add(each.name());
      }
    }
    assertThat(behind).isEmpty();
    assertThat(lost[0]).isLessThan(Math.min(lost[1], Math.min(lost[2], lost[3])) / 2);
  }

  private static void overload(Server server, Gateway gateway) {
    gateway.offer(3 * server.capacity());
  }

  private static double run(Case each, IntFunction<Limit> limit, int seed, boolean evenArrivals) {
    var world = new World(seed);
    Server server = world.server(each.kind(), each.latency(), each.capacity());
    world.limit = () -> limit.apply(server.workers);
    world.evenArrivals = evenArrivals;
    Gateway gateway = world.gateway(each.capacity() * 0.45, server);
    world.runUntil(CHANGE_AT);
    each.change().accept(server, gateway);
    return Math.min(
        1, gateway.goodput(CHANGE_AT, CHANGE_AT + SECONDS) / server.best(gateway.perSecond));
  }
}
