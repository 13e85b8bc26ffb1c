package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.group.Member;
import dev.checkgate.route.Upstream;
import dev.checkgate.simulation.Server.Kind;
import dev.checkgate.simulation.World.Gateway;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What hedging gains and costs, against validators that lose some calls. */
class HedgingTest {
  @ParameterizedTest
  @CsvSource({
    "MEDIUM, 800, 1",
    "MEDIUM, 800, 2",
    "QUICK, 2000, 1",
    "SKEWED, 300, 1",
    "MEDIUM, 10, 1"
  })
  void whenOneCallInTwentyStallsNearlyAllAreOnTime(Latency latency, int rate, int validators) {
    List<Share> onTimeAndCalls =
        Trials.shares(
            "%s at %d on %d validators, on time and calls".formatted(latency, rate, validators),
            world -> {
              world.repeats = Upstream.Repeats.RESEND_AND_HEDGE;
              Server[] servers =
                  Stream.generate(() -> world.roomy(latency))
                      .limit(validators)
                      .toArray(Server[]::new);
              Stream.of(servers).forEach(server -> server.faultShare = 0.05);
              Gateway gateway = world.gateway(rate, servers);
              double end = rate < 100 ? 110 : 20;
              double onTime = gateway.onTimeShare(5, end);
              double calls = Stream.of(servers).mapToInt(server -> server.received).sum();
              return List.of(onTime, calls / (calls - gateway.group.hedging().sent()));
            });
    onTimeAndCalls.get(0).assertAbove(0.995);
    assertThat(onTimeAndCalls.get(1).most()).isLessThan(1.1);
  }

  @Test
  void anOverloadedValidatorGetsNoHedges() {
    Trials.each(
        world -> {
          world.repeats = Upstream.Repeats.RESEND_AND_HEDGE;
          Server server = world.server(Kind.POOL, Latency.MEDIUM, 500);
          Gateway gateway = world.gateway(250, server);
          world.runUntil(3);
          gateway.offer(1500);
          world.runUntil(6);
          long before = gateway.group.hedging().sent();
          assertThat(gateway.goodput(8, 15)).isGreaterThan(0.95 * server.capacity());
          assertThat(gateway.group.hedging().sent()).isPositive().isEqualTo(before);
        });
  }

  @Test
  void hedgesDoNotHideAHungValidatorFromItsBreaker() {
    Trials.each(
        world -> {
          world.repeats = Upstream.Repeats.RESEND_AND_HEDGE;
          Server hung = world.roomy(Latency.MEDIUM);
          Gateway gateway = world.gateway(100, hung, world.roomy(Latency.MEDIUM));
          world.runUntil(5);
          hung.faultShare = 1;
          assertThat(gateway.onTimeShare(5, 20)).isGreaterThan(0.99);
          assertThat(gateway.group.members()).map(Member::isUp).containsExactly(false, true);
        });
  }
}
