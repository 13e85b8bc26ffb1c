package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.StubValidator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the page loads and fits in Chromium, on a real gateway. */
class PageLayoutIT {
  @RegisterExtension static final Browser browser = new Browser();

  @AutoClose private final StubValidator validator = new StubValidator();
  private final String urls = "validator.urls=" + validator.url("http");

  @Test
  void itDrawsAHealthyGatewayFromItsOwnFilesAndKeepsNamesAsText() {
    String name = "<img src=x> \"a\\n\"} 1";
    try (var gateway = browser.open(urls, "--BACKEND_NAME=" + name)) {
      browser.awaitText("#headline", "Idle");
      browser.awaitText("#members", "Up", () -> gateway.post("{}"));
      browser.awaitText("#load output", "^100% on time$", () -> gateway.post("{}"));

      assertThat(browser.text("#headline")).isEqualTo("Keeping up");
      assertThat(browser.text("#name")).isEqualTo(name);
      assertThat(browser.text("#slots output")).endsWith(" of 2,000");
      assertThat(browser.text("#latency .u-legend")).containsPattern("SLA\\s*61,000");
      assertThat(browser.script("return document.querySelectorAll('.chart canvas').length"))
          .isEqualTo(4L);
      assertThat(browser.text(".blamed")).isEmpty();
      assertThat(browser.log()).isEmpty();
      assertThat(backgroundIn("dark")).isNotEqualTo(backgroundIn("light"));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {320, 360})
  void onAPhoneNamesGetTheWholeWidthAndNothingScrollsSideways(int width) {
    validator.behave(check -> check.answer(500, ""));
    String route = "routes." + "long".repeat(10);
    try (var gateway =
        browser.open(
            urls + "/" + "long".repeat(30),
            "priority.header=P",
            "caller.header=C",
            route + ".path=/" + "long".repeat(20),
            route + "." + urls)) {
      browser.awaitText("#callers", "%", () -> gateway.post("{}", "C", "shop"));
      browser.setWidth(width);
      String redrawn = "return document.querySelector('canvas').clientWidth < " + width;
      await().until(() -> browser.script(redrawn), Boolean.TRUE::equals);
      for (String name : List.of("#name", "#members td", "#routes td", "#incidents td")) {
        assertThat(browser.find(name).getSize().getWidth()).as(name).isGreaterThan(width * 3 / 4);
      }
      assertThat(
              browser.script(
                  "return [document.documentElement, ...document.querySelectorAll('section')]"
                      + ".filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.innerText)"))
          .isEqualTo(List.of());
    }
  }

  private static String backgroundIn(String scheme) {
    var feature = Map.of("name", "prefers-color-scheme", "value", scheme);
    browser.driver.executeCdpCommand(
        "Emulation.setEmulatedMedia", Map.of("features", List.of(feature)));
    return browser.find("body").getCssValue("background-color");
  }
}
