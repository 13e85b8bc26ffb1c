package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import dev.checkgate.support.Calls;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Harm that less load does not cure must cost nobody else an answer. */
class BystanderTest {

  /** A status of 0 stands for no answer at all. */
  @ParameterizedTest
  @CsvSource({
    "429, USUAL, 100, 400",
    "429, USUAL, 1000, 300",
    "429, USUAL, 1, 1000",
    "429, SLOW, 50, 2000",
    "503, FAST, 1000, 3000",
    "503, LONG_TAILED, 200, 100",
    "500, USUAL, 100, 2000",
    "500, USUAL, 1, 1000",
    "0, USUAL, 300, 600",
    "0, MEDIUM, 100, 1000"
  })
  void whatOneCallersChecksGetIsPassedOn(int status, Latency latency, int others, int noisy) {
    List<Share> shares =
        Trials.shares(
            "%s, %d a second get %d beside %d".formatted(latency, noisy, status, others),
            world -> {
              Server server = world.roomy(latency);
              server.toNoisy = status == 0 ? null : Calls.status(status);
              Gateway gateway = world.gateway(others, server);
              world.runUntil(10);
              gateway.noisyCaller(noisy);
              assertThat(gateway.downShare(10, 25)).isZero();
              return List.of(1 - gateway.shedShare(10, 25));
            });
    shares.forEach(share -> share.assertAbove(0.99));
  }

  @ParameterizedTest
  @CsvSource({"429, POOL", "500, POOL", "429, REJECTING"})
  void aRealOverloadBesideThemIsStillSeen(int status, Kind kind) {
    List<Share> shares =
        Trials.shares(
            "USUAL %s overloaded, and a caller gets %d".formatted(kind, status),
            world -> {
              Server server = world.server(kind, Latency.USUAL, 400);
              server.toNoisy = Calls.status(status);
              Gateway gateway = world.gateway(200, server);
              gateway.noisyCaller(100);
              world.runUntil(3);
              gateway.offer(1200);
              assertThat(gateway.shedShare(8, 18)).isGreaterThan(0.3);
              return List.of(world.goodput(8, 18) / server.capacity());
            });
    shares.forEach(share -> share.assertAbove(0.9));
  }

  @ParameterizedTest
  @CsvSource({
    "BORDERLINE, BORDERLINE, 0, 1000",
    "BORDERLINE, BORDERLINE, 0, 100",
    "MOSTLY_LATE, MOSTLY_LATE, 0, 500",
    "USUAL, BORDERLINE, 0, 500",
    "USUAL, MOSTLY_LATE, 0, 500",
    "FAST, SLOW, 0, 500",
    "FAST, LONG_TAILED, 0, 500",
    "USUAL, SLOW, 0.1, 500",
    "USUAL, USUAL, 0.7, 500",
    "LONG_TAILED, LONG_TAILED, 0.3, 30",
    "BIMODAL, BIMODAL, 0.1, 200",
    "SLOW, SLOW, 0.3, 50"
  })
  void withAmpleCapacityItDoesAsWellAsNoLimit(
      Latency before, Latency after, double loss, int rate) {
    List<Share> shares =
        Trials.shares(
            "Ample, %s then %s, loss %s, at %d".formatted(before, after, loss, rate),
            world -> {
              Server server = world.roomy(before);
              Gateway adaptive = world.gateway(rate, server);
              world.limit = () -> new FixedLimit(World.CEILING);
              Gateway unlimited = world.gateway(rate, server);
              world.runUntil(5);
              server.latency = after;
              server.faultShare = loss;
              return List.of(adaptive.onTimeShare(5, 35) / unlimited.onTimeShare(5, 35));
            });
    shares.forEach(share -> share.assertAbove(0.95));
  }
}
