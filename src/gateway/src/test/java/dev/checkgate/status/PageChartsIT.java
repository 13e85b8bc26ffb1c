package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.Calls;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import dev.checkgate.telemetry.ManagementServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.interactions.Actions;
import tools.jackson.databind.JsonNode;

/** The charts and their history in Chromium, on a real gateway. */
class PageChartsIT {
  @RegisterExtension static final Browser browser = new Browser();

  @AutoClose private final StubValidator validator = new StubValidator();
  private final String urls = "validator.urls=" + validator.url("http");

  @Test
  void openedAfterAnIncidentOrReloadedItShowsTheIncident() {
    validator.behave(check -> check.answer(500, ""));
    try (var gateway = new TestGateway(urls)) {
      gateway.post("{}");
      await().until(() -> report(gateway).at("/route/incidents").size() == 1);
      await().until(() -> report(gateway).at("/route/verdict/kind").asString().equals("idle"));
      browser.show(gateway);
      for (int i = 0; i < 2; i++) {
        browser.awaitText("#headline", "Idle");
        // A reason has a line only if a point that is drawn has it.
        assertThat(browser.text("#refusals .u-legend")).contains("validator-error");
        assertThat(browser.text("#incidents")).containsPattern("is failing\\s+Over");
        browser.driver.navigate().refresh();
      }
    }
  }

  @Test
  void onlyTheFirstPollAsksForTheWholeHistory() {
    try (var gateway = browser.open(urls)) {
      String polls =
          "return performance.getEntriesByType('resource').map(({name}) => name).filter((name) => name.includes('/status'))";
      List<?> asked =
          await().until(() -> (List<?>) browser.script(polls), names -> names.size() >= 3);
      assertThat(asked.get(0)).isEqualTo(gateway.management("/status?route=&after=").toString());
      assertThat(asked.subList(1, asked.size()))
          .allMatch(name -> name.toString().matches(".*&after=\\w+-\\d+"));
    }
  }

  @Test
  void hoveringShowsAnEarlierTimeInEveryChart() {
    try (var gateway = browser.open(urls)) {
      await().until(() -> report(gateway).at("/history/points").size() > 3);
      browser.driver.navigate().refresh();
      browser.awaitText("#load .u-value", "^\\d\\d:\\d\\d:\\d\\d$");
      String latest = browser.text("#load .u-value");
      var plot = browser.find("#load .u-over");
      new Actions(browser.driver)
          .moveToElement(plot, 2 - plot.getSize().getWidth() / 2, 0)
          .perform();

      JsonNode report = report(gateway);
      double first =
          report.at("/gateway/startedAt").asDouble() + report.at("/history/points/0/at").asDouble();
      // The page and this test read the start at different samples, which may round apart.
      List<Object> times =
          Stream.of(first - 0.5, first + 0.5)
              .map(
                  time ->
                      browser.script(
                          "return new Date(1000 * " + time + ").toLocaleTimeString('en-GB')"))
              .toList();
      await()
          .untilAsserted(
              () -> assertThat(browser.text("#load .u-value")).isIn(times).isNotEqualTo(latest));
      assertThat(browser.text("#refusals .u-value")).isEqualTo(browser.text("#load .u-value"));
    }
  }

  /** No check outlasts its SLA unless the process is paused, so the test tells of one that did. */
  @Test
  void aP99FarOverTheSlaIsShownAsItIs() {
    var virtual = new VirtualGateway();
    virtual.route("default", 10);
    virtual.end(virtual.call("default", 2500), Calls.OK);
    virtual.idle(1);
    var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (var server = new ManagementServer(loopback, StatusPage.routes(virtual.status))) {
      browser.driver.get("http://127.0.0.1:" + server.address().getPort());
      browser.awaitText("#latency output", "p99 2,(49|50)\\d ms");
      assertThat(browser.text("#latency .u-legend")).containsPattern("SLA\\s*300");
    }
  }

  @Test
  void itSaysWhenTheGatewayIsGoneAndKeepsItsPointsWhenItReturns() throws Exception {
    String port = "--management.server.port=" + Wire.freePort();
    try (var gateway = browser.open(urls, port)) {
      browser.awaitText("#refusals .u-legend", "not-found", () -> gateway.get("/"));
    }
    browser.awaitText("#headline", "The gateway is unreachable");
    try (var gateway = new TestGateway(urls, port)) {
      browser.awaitText("#headline", "Keeping up", () -> gateway.post("{}"));
      assertThat(browser.text("#refusals .u-legend")).contains("not-found");
    }
    try (var gateway = new TestGateway(urls, port, "--BACKEND_NAME=gate-2")) {
      browser.awaitText("#name", "gate-2", () -> gateway.post("{}"));
      assertThat(browser.text("#refusals .u-legend")).doesNotContain("not-found");
    }
  }

  private static JsonNode report(TestGateway gateway) {
    var request = HttpRequest.newBuilder(gateway.management("/status")).build();
    return TestGateway.json(TestGateway.HTTP1.sendAsync(request, BodyHandlers.ofString()).join());
  }
}
