package dev.checkgate.tools.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.Wire;
import dev.checkgate.tools.simulator.Behaviour.Latency;
import dev.checkgate.tools.simulator.Behaviour.Workers;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.test.scheduler.VirtualTimeScheduler;

class SimulatorTest {
  private static Simulator simulator(double failures) {
    var behaviour = new Behaviour(Latency.parse("3ms"), Workers.parse("0"), failures);
    return new Simulator(
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), "sim-1", behaviour);
  }

  private static String post(Wire caller, String body) throws Exception {
    return caller
        .send("POST /any HTTP/1.1\nHost: s\nContent-Length: " + body.length() + "\n\n" + body)
        .message();
  }

  @Test
  void speaksTheStandsFormatOverBothProtocols() throws Exception {
    try (var simulator = simulator(0);
        var http1 = Wire.to(simulator.address().getPort());
        var http2 = Http2Wire.to(simulator.address().getPort())) {
      assertThat(post(http1, "{\"new\":[{}],\"request_id\":\"r\"}"))
          .endsWith(
              "{\"request_id\":\"r\",\"backend\":\"sim-1\",\"runtime\":\"java\",\"check_ms\":3,\"in_flight_peak\":1}");
      assertThat(post(http1, "{}")).contains("\"request_id\":\"\"");
      for (String notJson : List.of("", "{\"request_id\":", "{} x")) {
        assertThat(post(http1, notJson)).startsWith("HTTP/1.1 400");
      }
      assertThat(http1.send("GET /healthz HTTP/1.1\nHost: s\n\n").message()).endsWith("ok");
      assertThat(http2.open(1).end(1, "{}").statusOf(1)).isEqualTo(200);
    }
  }

  @Test
  void failsItsShare() throws Exception {
    try (var simulator = simulator(1);
        var caller = Wire.to(simulator.address().getPort())) {
      assertThat(post(caller, "{}")).startsWith("HTTP/1.1 500");
    }
  }

  @Test
  void workQueuesForWorkersWhoseNumberChanges() {
    var clock = VirtualTimeScheduler.create();
    var pool =
        new WorkerPool(
            new Behaviour(Latency.parse("100"), Workers.parse("2,1@150ms,0@350ms"), 0), clock);
    List<Long> doneAt = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      pool.submit(work -> doneAt.add(clock.now(TimeUnit.MILLISECONDS)));
    }
    clock.advanceTimeBy(Duration.ofSeconds(1));
    assertThat(doneAt).containsExactly(100L, 100L, 200L, 200L, 300L, 400L, 450L, 450L);
    assertThat(pool.peak()).isEqualTo(8);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "5@1s", "5,6", "5,6@2s,7@1s"})
  void refusesAMalformedWorkerCount(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Workers.parse(text));
  }
}
