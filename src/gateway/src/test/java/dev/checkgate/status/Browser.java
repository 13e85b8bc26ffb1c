package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.Chromium;
import dev.checkgate.support.TestGateway;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Chromium, for one class of tests of the status page. */
final class Browser implements BeforeAllCallback, BeforeEachCallback, AfterAllCallback {
  ChromeDriver driver;

  @Override
  public void beforeAll(ExtensionContext context) {
    driver = Chromium.start();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    driver.get("about:blank");
    log();
    setWidth(1200);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    driver.quit();
  }

  /** Starts a gateway and shows its page. */
  TestGateway open(String... settings) {
    return show(new TestGateway(settings));
  }

  TestGateway show(TestGateway gateway) {
    driver.get(gateway.management("/").toString());
    return gateway;
  }

  void setWidth(int pixels) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", pixels, "height", 900, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Keeps the traffic going until an element shows text that matches. */
  void awaitText(String selector, String pattern, Runnable traffic) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(50))
        .untilAsserted(
            () -> {
              traffic.run();
              assertThat(text(selector)).containsPattern(pattern);
            });
  }

  void awaitText(String selector, String pattern) {
    awaitText(selector, pattern, () -> {});
  }

  /** Empty if there is no such element yet. */
  String text(String selector) {
    return (String)
        driver.executeScript(
            "return document.querySelector(arguments[0])?.innerText ?? ''", selector);
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  Object script(String source) {
    return driver.executeScript(source);
  }

  /** Takes what was logged: script errors, missing files and breaches of the policy. */
  List<LogEntry> log() {
    return driver.manage().logs().get(LogType.BROWSER).getAll();
  }
}
