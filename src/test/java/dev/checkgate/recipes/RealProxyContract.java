package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Program;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the proxy itself, with an app behind it that only approved visits may reach. */
abstract class RealProxyContract extends ProxyContract {
  @TempDir Path scratch;
  @AutoClose private final StubValidator app = new StubValidator();
  @AutoClose private Program proxy;
  private int port;
  private int approved;

  RealProxyContract() {
    super("forward-auth");
  }

  abstract Program launch() throws IOException;

  /** What the visitor gets for a status of the gateway's. */
  abstract int shown(int status);

  @Override
  void start(String... settings) throws IOException {
    super.start(settings);
    port = Program.freePort();
    recipe.port(8080, port).port(3000, app.port());
    proxy = launch();
    proxy.awaitThat(
        () -> {
          Wire.to(port).close();
          return true;
        });
  }

  @Override
  Wire send(Request visit) throws IOException {
    return visit.sendTo(port);
  }

  @Override
  void assertOutcome(Wire visit, int status) throws IOException {
    super.assertOutcome(visit, shown(status));
    approved += status == 200 ? 1 : 0;
    assertThat(app.received()).as("visits that reached the app").isEqualTo(approved);
  }

  @Test
  void anApprovedVisitKeepsItsBody() throws Exception {
    start();
    try (Wire visit = send(new Request("POST", "/orders", Map.of(), "order"))) {
      validator.next().answer(204, "");
      assertThat(visit.message()).startsWith("HTTP/1.1 200").endsWith("order");
    }
  }

  @Test
  void anUpgradeIsCheckedLikeAnyOtherVisit() throws Exception {
    start();
    var upgrade =
        Map.of("Connection", "Upgrade, HTTP2-Settings", "Upgrade", "h2c", "HTTP2-Settings", "");
    Wire visit = send(new Request("GET", "/orders", upgrade, ""));
    validator.next().answer(403, "");
    assertOutcome(visit, 403);
  }

  @Test
  void nobodyGetsInWithoutTheGateway() throws Exception {
    startWith(200);
    gateway.close();
    gateway = null;
    assertOutcome(send(Request.PLAIN), 502);
  }
}
