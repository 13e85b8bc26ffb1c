package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.simulation.World.Gateway;
import dev.checkgate.support.Calls;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets the checks, and what callers who leave say about a validator. */
class BalanceTest {

  @ParameterizedTest
  @CsvSource({
    "404, USUAL, 1, 0",
    "404, USUAL, 200, 0",
    "200, USUAL, 3000, 0",
    "401, SLOW, 200, 0",
    "404, LONG_TAILED, 1000, 0",
    "404, USUAL, 1000, 0.05",
    "404, FAST, 1000, 0"
  })
  void noQuickAnswerWinsMuchMoreThanAnEvenShare(
      int status, Latency latency, int perSecond, double loss) {
    Trials.each(
        world -> {
          Server quick = world.roomy(latency);
          quick.faultShare = 1;
          quick.fault = Calls.status(status);
          List<Server> others = List.of(world.roomy(latency), world.roomy(latency));
          others.forEach(server -> server.faultShare = loss);
          world.gateway(perSecond, quick, others.get(0), others.get(1));
          world.runUntil(5);
          Stream.of(quick, others.get(0), others.get(1)).forEach(server -> server.received = 0);
          world.runUntil(perSecond == 1 ? 100 : 15);
          double all = quick.received + others.get(0).received + others.get(1).received;
          assertThat(quick.received / all).isLessThan(0.38);
        });
  }

  @Test
  void aSlowSmallValidatorIsNotOverloadedForTheSakeOfEvenShares() {
    Trials.each(
        world -> {
          Server small = world.server(Server.Kind.POOL, Latency.USUAL, 100);
          Gateway gateway = world.gateway(800, small, world.roomy(Latency.FAST));
          assertThat(gateway.onTimeShare(5, 20)).isGreaterThan(0.98);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 20, 1000})
  void probesOfDeadValidatorsTakeASmallShareOfAnyTraffic(int perSecond) {
    Trials.each(
        world -> {
          Server[] servers =
              Stream.generate(() -> world.roomy(Latency.USUAL)).limit(6).toArray(Server[]::new);
          servers[0].faultShare = 1;
          servers[1].faultShare = 1;
          Gateway gateway = world.gateway(perSecond, servers);
          assertThat(gateway.onTimeShare(20, perSecond < 20 ? 110 : 30)).isGreaterThan(0.93);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "FAST, 1000, true, 5, 3",
    "USUAL, 100, true, 5, 3",
    "USUAL, 1000, false, 5, 3",
    "FAST, 1, true, 5, 60",
    "USUAL, 100, true, 0, 8"
  })
  void aHangOpensTheBreakerThoughEveryCallerGivesUpFirst(
      Latency latency, int perSecond, boolean leaving, int hangsAt, int seconds) {
    Trials.each(
        world -> {
          Server server = world.roomy(latency);
          Gateway gateway = world.gateway(perSecond, server);
          gateway.impatientShare = 1;
          gateway.impatientMillis = 220;
          gateway.impatientLeave = leaving;
          world.runUntil(hangsAt);
          server.faultShare = 1;
          world.runUntil(hangsAt + seconds);
          assertThat(gateway.group.members().get(0).isUp()).isFalse();
          server.faultShare = 0;
          world.runUntil(hangsAt + seconds + Math.max(1, 10 / perSecond));
          assertThat(gateway.group.members().get(0).isUp()).isTrue();
        });
  }

  @ParameterizedTest
  @CsvSource({
    "USUAL, 1, 120",
    "USUAL, 1000, 120",
    "USUAL, 1000, 60",
    "BIMODAL, 1, 100",
    "BIMODAL, 1000, 100",
    "SLOW, 100, 190"
  })
  void callersWhoLeaveSoonerThanItAnswersCountForNothing(
      Latency latency, int perSecond, int millis) {
    Trials.each(
        world -> {
          Gateway gateway = world.gateway(perSecond, world.roomy(latency));
          world.runUntil(3);
          gateway.impatientShare = 1;
          gateway.impatientMillis = millis;
          gateway.impatientLeave = true;
          assertThat(gateway.downShare(0, perSecond == 1 ? 110 : 15)).isZero();
        });
  }
}
