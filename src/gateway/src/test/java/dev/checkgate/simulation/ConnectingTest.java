package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.simulation.World.Gateway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** New connections take long, as they do to a distant validator. */
class ConnectingTest {
  private static Server distant(World world, Latency latency, double connectSeconds) {
    Server server = world.roomy(latency);
    server.connectSeconds = connectSeconds;
    return server;
  }

  @Test
  void aSurgeThatNeedsNewConnectionsIsNotShed() {
    Trials.each(
        world -> {
          Gateway gateway = world.gateway(20, distant(world, Latency.MEDIUM, 0.19));
          world.runUntil(10);
          gateway.offer(2000);
          assertThat(gateway.onTimeShare(10, 13)).isOne();
          assertThat(gateway.permits.limit()).isEqualTo(World.CEILING);
        });
  }

  @Test
  void theLatencyThatIsLearntIsTheValidatorsOwn() {
    Trials.each(
        world -> {
          Server server = distant(world, Latency.NARROW, 0.08);
          server.keepsConnections = false;
          Gateway gateway = world.gateway(500, server);
          world.runUntil(3);
          assertThat(gateway.group.members().get(0).latencyNanos() / 1e9).isBetween(0.148, 0.152);
          assertThat(gateway.permits.view().baselineSeconds()).isBetween(0.148, 0.152);
        });
  }

  @Test
  void callsThatConnectingLeftTooLittleTimeOpenNoBreaker() {
    Trials.each(
        world -> {
          Gateway gateway = world.gateway(100, distant(world, Latency.NARROW, 0.2));
          assertThat(gateway.downShare(0, 10)).isZero();
          // The model has no spare connections, so only those that probes opened can serve.
          assertThat(gateway.onTimeShare(8, 10)).isGreaterThan(0.5);
        });
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.03, 0.1, 0.2})
  void aHangStillOpensTheBreakerThoughEveryCallMustConnect(double connectSeconds) {
    Trials.each(
        world -> {
          Server server = distant(world, Latency.MEDIUM, connectSeconds);
          Gateway gateway = world.gateway(200, server);
          world.runUntil(3);
          server.faultShare = 1;
          assertThat(gateway.downShare(7, 10)).isGreaterThan(0.98);
          server.faultShare = 0;
          assertThat(gateway.onTimeShare(14, 16)).isGreaterThan(0.99);
        });
  }

  @Test
  void aValidatorThatTakesNoConnectionOpensItsBreaker() {
    Trials.each(
        world -> {
          Gateway gateway = world.gateway(200, distant(world, Latency.MEDIUM, 60));
          assertThat(gateway.downShare(2, 5)).isGreaterThan(0.98);
        });
  }
}
