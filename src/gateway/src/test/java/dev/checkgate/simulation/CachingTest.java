package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.cache.AnswerCache;
import dev.checkgate.simulation.World.Gateway;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The cache and the limit together, before a validator that could not serve the load alone. */
class CachingTest {
  private static Gateway overloaded(World world, Server server, int users, int ttl) {
    world.cache = new AnswerCache(Duration.ofSeconds(ttl), Duration.ZERO, 32 << 20);
    Gateway gateway = world.gateway(server.capacity() / 2, server);
    gateway.question = request -> request.withHeader("user", "new" + world.random.nextLong());
    world.runUntil(10);
    gateway.question =
        request ->
            request.withHeader("user", "" + (int) (users * Math.pow(world.random.nextDouble(), 3)));
    gateway.offer(6 * server.capacity());
    return gateway;
  }

  @ParameterizedTest
  @CsvSource({
    "POOL, 200, 600, 5, 0.998",
    "SHARING, 200, 600, 10, 0.998",
    "POOL, 1000, 4000, 10, 0.998",
    "REJECTING, 200, 600, 10, 0.995",
    "POOL, 30, 100, 20, 0.995"
  })
  void theCacheFillsUnderOverloadAndThenTheOverloadIsOver(
      Server.Kind kind, int capacity, int users, int ttl, double least) {
    double sum = 0;
    for (int seed = 0; seed < 4; seed++) {
      var world = new World(seed);
      sum +=
          overloaded(world, world.server(kind, Latency.USUAL, capacity), users, ttl)
              .onTimeShare(18, 40);
    }
    assertThat(sum / 4).isGreaterThan(least);
  }
}
