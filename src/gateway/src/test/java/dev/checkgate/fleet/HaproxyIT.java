package dev.checkgate.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The stand's HAProxy file, before gateways whose validator answers when the test says. */
class HaproxyIT {
  @Test
  void oneConnectionCarriesAThousandChecksInFlightHalfToEachGateway() throws Exception {
    try (var validator = new StubValidator().hold();
        var first = gateway(validator);
        var second = gateway(validator);
        var stand = new Stand()) {
      stand.startHaproxy(first.port(), second.port());
      try (var caller = Http2Wire.to(stand.port("haproxy:8080"))) {
        List<StubValidator.Received> held = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
          caller.open(2 * i + 1).end(2 * i + 1, "{}");
          held.add(validator.next());
        }
        assertThat(first.metric("checkgate_in_flight")).isBetween(450.0, 550.0);
        assertThat(second.metric("checkgate_in_flight")).isBetween(450.0, 550.0);
        for (int i = 0; i < 1000; i++) {
          held.get(i).echo();
          assertThat(caller.statusOf(2 * i + 1)).isEqualTo(200);
        }
      }
    }
  }

  private static TestGateway gateway(StubValidator validator) {
    return new TestGateway("validator.urls=" + validator.url("h2c"), "bulkhead.adaptive=false");
  }
}
