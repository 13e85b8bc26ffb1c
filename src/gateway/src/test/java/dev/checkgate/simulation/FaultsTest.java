package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import dev.checkgate.support.Calls;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Things go wrong for reasons other than load, so shedding would only add to the loss. */
class FaultsTest {
  @ParameterizedTest
  @CsvSource({
    "SLOW, 0, 1000",
    "FAST, 0.05, 1000",
    "USUAL, 0.05, 1000",
    "USUAL, 0.3, 1000",
    "USUAL, 0.25, 400",
    "SLOW, 0.05, 1000",
    "SLOW, 0.3, 1000",
    "USUAL, 0.05, 10",
    "USUAL, 0.3, 10",
    "LONG_TAILED, 0, 1000"
  })
  void doesNotShedForSlownessOrLoss(Latency latency, double loss, int perSecond) {
    Trials.each(
        world -> {
          Server server = world.roomy(latency);
          Gateway gateway = world.gateway(perSecond, server);
          world.runUntil(3);
          server.faultShare = loss;
          assertThat(gateway.shedShare(0, 20) + gateway.downShare(0, 20)).isLessThan(0.005);
          assertThat(gateway.onTimeShare(3, 20))
              .isGreaterThan(0.85 * (1 - loss) * latency.inTime());
        });
  }

  @Test
  void aBriefCutShowsThatMissesNearTheTimeoutAreNotLoad() {
    Trials.each(
        world -> {
          Gateway gateway = world.gateway(1000, world.roomy(Latency.BORDERLINE));
          assertThat(gateway.shedShare(0, 5)).isLessThan(0.15);
          assertThat(gateway.shedShare(5, 20)).isZero();
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"FAST", "USUAL", "SLOW", "LONG_TAILED"})
  void aStallOfTheGatewayCausesNoShedding(Latency latency) {
    Trials.each(
        world -> {
          Gateway gateway = world.gateway(5000, world.roomy(latency));
          world.runUntil(3);
          world.loop.stall(0.1);
          assertThat(gateway.shedShare(2, 6) + gateway.downShare(2, 6)).isZero();
          assertThat(gateway.onTimeShare(4, 6)).isGreaterThan(0.98 * latency.inTime());
        });
  }

  @Test
  void impatientCallersCostTheOthersNothing() {
    Trials.each(
        world -> {
          Gateway gateway = world.gateway(600, world.roomy(Latency.USUAL));
          gateway.impatientShare = 0.95;
          assertThat(gateway.shedShare(0, 10) + gateway.downShare(0, 10)).isZero();
          assertThat(gateway.onTimeShare(0, 10)).isBetween(0.04, 0.06);
          assertThat(gateway.permits.limit()).isEqualTo(World.CEILING);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"FAST", "USUAL", "SLOW"})
  void theOnlyValidatorHangsAndComesBack(Latency latency) {
    Trials.each(
        world -> {
          Server server = world.roomy(latency);
          Gateway gateway = world.gateway(1000, server);
          world.runUntil(3);
          server.faultShare = 1;
          assertThat(gateway.downShare(4.2, 8)).isGreaterThan(0.99);
          server.faultShare = 0;
          assertThat(gateway.onTimeShare(9.5, 12)).isOne();
          assertThat(gateway.permits.limit()).isEqualTo(World.CEILING);
        });
  }

  @ParameterizedTest
  @CsvSource({"USUAL, 200", "USUAL, 1000", "LONG_TAILED, 200"})
  void aSecondHangSoonAfterOpensTheBreakerAsPromptly(Latency latency, int perSecond) {
    Trials.each(
        world -> {
          Server server = world.roomy(latency);
          Gateway gateway = world.gateway(perSecond, server);
          world.runUntil(3);
          server.faultShare = 1;
          world.runUntil(6);
          server.faultShare = 0;
          world.runUntil(9.5);
          server.faultShare = 1;
          assertThat(gateway.downShare(10.8, 13)).isGreaterThan(0.95);
        });
  }

  @Test
  void aTimeoutLongAgoDoesNotExcuseAHang() {
    Trials.each(
        world -> {
          Server server = world.roomy(Latency.USUAL);
          Gateway gateway = world.gateway(200, server);
          world.runUntil(3);
          gateway.offer(0);
          server.faultShare = 1;
          gateway.send();
          world.runUntil(100);
          gateway.offer(200);
          assertThat(gateway.downShare(104, 110)).isGreaterThan(0.95);
        });
  }

  @Test
  void cutsForAValidatorThatSlowsAndThenFailsAreUndoneWhenItsBreakerOpens() {
    Trials.each(
        world -> {
          Server failing = world.roomy(Latency.USUAL);
          Server other = world.roomy(Latency.USUAL);
          Gateway gateway = world.gateway(1000, failing, other);
          world.runUntil(3);
          failing.slowdown = 1.6;
          world.runUntil(4);
          failing.faultShare = 1;
          while (gateway.group.members().get(0).isUp() && world.loop.seconds() < 9) {
            world.runUntil(world.loop.seconds() + 0.01);
          }
          assertThat(world.loop.seconds()).isLessThan(5.5);
          assertThat(gateway.permits.limit()).isEqualTo(World.CEILING);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"hung", "crashed", "500", "503"})
  void oneOfThreeFailsAndComesBack(String fault) {
    Trials.each(
        world -> {
          Server server = world.roomy(Latency.USUAL);
          Gateway gateway =
              world.gateway(1000, server, world.roomy(Latency.USUAL), world.roomy(Latency.USUAL));
          world.runUntil(3);
          server.faultShare = 1;
          server.fault =
              switch (fault) {
                case "hung" -> null;
                case "crashed" -> Server.UNREACHABLE;
                default -> Calls.status(Integer.parseInt(fault));
              };
          world.runUntil(4.2);
          assertThat(gateway.group.members().get(0).isUp()).isFalse();
          double firstSecond = fault.equals("crashed") ? 1 : fault.equals("hung") ? 0.8 : 0.95;
          assertThat(gateway.onTimeShare(3, 4)).isGreaterThanOrEqualTo(firstSecond);
          assertThat(gateway.onTimeShare(4, 15)).isGreaterThan(0.998);

          server.faultShare = 0;
          world.runUntil(18.3);
          int before = server.received;
          world.runUntil(21.3);
          assertThat(server.received - before).isBetween(700, 1300);
        });
  }

  @Test
  void aSmallValidatorBesideALargeOneGetsWhatItCanTake() {
    Trials.each(
        world -> {
          Server small = world.server(Kind.POOL, Latency.USUAL, 100);
          Gateway gateway = world.gateway(800, small, world.server(Kind.POOL, Latency.USUAL, 1000));
          assertThat(gateway.onTimeShare(5, 20)).isGreaterThan(0.97);
        });
  }
}
