package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import dev.checkgate.simulation.World.Gateway;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A cut that buys no answers is undone. So whatever a validator with room for any load does, the
 * gateway is at most three points behind a plain proxy that gets the same checks.
 */
class AmpleCapacityTest {
  private static final int CALM_SECONDS = 5;
  private static final int SECONDS = 60;
  private static final List<Latency> LATENCIES =
      List.of(
          Latency.FAST,
          Latency.MEDIUM,
          Latency.USUAL,
          Latency.SLOW,
          Latency.BORDERLINE,
          Latency.LONG_TAILED,
          Latency.BIMODAL);

  enum Trouble {
    FREEZE,
    HELD_ANSWERS,
    LATE_STARTS,
    THRICE_AS_SLOW,
    HALF_AGAIN_AS_SLOW;

    void strike(World world, Server server, double seconds) {
      double end = world.loop.seconds() + seconds;
      switch (this) {
        case FREEZE -> server.freeze(seconds);
        case HELD_ANSWERS -> server.holdAnswers(seconds);
        case LATE_STARTS -> server.pausedUntil = end;
        case THRICE_AS_SLOW -> server.slowdown = 3;
        case HALF_AGAIN_AS_SLOW -> server.slowdown = 1.5;
      }
      world.runUntil(end);
      server.slowdown = 1;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "USUAL, 300, HELD_ANSWERS, 0.2, 1",
    "USUAL, 300, FREEZE, 0.2, 1",
    "USUAL, 300, LATE_STARTS, 0.2, 1",
    "USUAL, 300, THRICE_AS_SLOW, 0.3, 1",
    "USUAL, 20, THRICE_AS_SLOW, 0.3, 1",
    "USUAL, 300, FREEZE, 0.08, 0.3",
    "USUAL, 300, FREEZE, 0.6, 2",
    "USUAL, 300, THRICE_AS_SLOW, 1, 3",
    "USUAL, 300, HALF_AGAIN_AS_SLOW, 1.5, 3",
    "FAST, 1000, FREEZE, 0.4, 1",
    "SLOW, 300, FREEZE, 0.1, 0.5",
    "LONG_TAILED, 100, HELD_ANSWERS, 0.5, 1.5"
  })
  void throughRegularTrouble(
      Latency latency, int rate, Trouble trouble, double seconds, double period) {
    assertKeepsUp(
        "%s at %d, %s for %s s of %s".formatted(latency, rate, trouble, seconds, period),
        Trials.SEEDS,
        rate,
        (world, server) -> {
          server.latency = latency;
          for (double at = CALM_SECONDS; at < CALM_SECONDS + SECONDS; at += period) {
            world.runUntil(at);
            trouble.strike(world, server, seconds);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 30, 300, 2000})
  void throughRandomPausesSlowSpellsAndShiftsOfLatency(int rate) {
    assertKeepsUp(
        "Random trouble at " + rate,
        Trials.sweep(rate < 1000 ? 40 : 10),
        rate,
        (world, server) -> {
          var random = new Random(world.random.nextLong());
          double meanGap = Math.exp(random.nextDouble(-1, 2));
          server.latency = LATENCIES.get(random.nextInt(LATENCIES.size()));
          world.runUntil(CALM_SECONDS);
          while (world.loop.seconds() < CALM_SECONDS + SECONDS) {
            int kind = random.nextInt(Trouble.values().length + 1);
            if (kind == Trouble.values().length) {
              server.latency = LATENCIES.get(random.nextInt(LATENCIES.size()));
            } else {
              Trouble.values()[kind].strike(world, server, Math.exp(random.nextDouble(-3, 0.3)));
            }
            world.runUntil(world.loop.seconds() + meanGap * random.nextExponential());
          }
        });
  }

  private static void assertKeepsUp(
      String name, int seeds, int rate, BiConsumer<World, Server> trouble) {
    List<Share> shares =
        Trials.shares(
            name,
            seeds,
            world -> {
              Server server = world.roomy(Latency.USUAL);
              Gateway ours = world.gateway(0, server);
              ours.standing =
                  () ->
                      new Standing(
                          world.random.nextInt(2) == 0 ? Priority.CRITICAL : Priority.NORMAL, null);
              world.limit = NoLimit::new;
              Gateway plain = world.gateway(0, server);
              plain.standing = ours.standing;
              sendToBoth(world, new Random(world.random.nextLong()), rate, ours, plain);
              trouble.accept(world, server);
              double end = CALM_SECONDS + SECONDS;
              return List.of(
                  1 + ours.onTimeShare(CALM_SECONDS, end) - plain.onTimeShare(CALM_SECONDS, end));
            });
    assertThat(shares.get(0).worst()).isGreaterThanOrEqualTo(0.97);
  }

  /** Both copies of a check are as much work, so that chance does not set the gateways apart. */
  private static void sendToBoth(World world, Random random, int rate, Gateway one, Gateway other) {
    world.loop.after(
        random.nextExponential() / rate,
        () -> {
          long work = random.nextLong();
          for (Gateway each : List.of(one, other)) {
            world.random.setSeed(work);
            each.send();
          }
          sendToBoth(world, random, rate, one, other);
        });
  }
}
