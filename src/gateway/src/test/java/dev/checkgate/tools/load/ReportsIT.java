package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.VirtualRuns.MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Chromium;
import dev.checkgate.tools.load.CapacitySearch.Finding;
import dev.checkgate.tools.load.Ending.Kind;
import dev.checkgate.tools.load.Judgement.Gate;
import dev.checkgate.tools.load.VirtualRuns.Reply;
import dev.checkgate.tools.load.VirtualRuns.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.logging.LogType;

/** Both HTML reports in Chromium, opened as files. */
class ReportsIT {
  private static final Duration TIMEOUT = Duration.ofMillis(250);
  private static final Gate MISSED = new Gate("--min-on-time", false, "too few on time");
  private static final Gate MET = new Gate("--max-p99", true, "a p99 that is low enough");
  private static ChromeDriver browser;

  @TempDir Path folder;

  @BeforeAll
  static void startBrowser() {
    browser = Chromium.start();
  }

  @AfterAll
  static void stopBrowser() {
    browser.quit();
  }

  @Test
  void theVerdictComesFirstAndNamesEachGate() throws IOException {
    open(loadReport(MISSED, MET), 320);

    assertThat(texts(".verdict.bad *"))
        .containsExactly(
            "Failed",
            "Missed: too few on time",
            "Met: a p99 that is low enough",
            "600 of 1,000 checks were not on time. The commonest miss was '503 overloaded'.");
    assertThat(browser.findElement(By.className("verdict")).getRect().y).isLessThan(200);

    open(loadReport(MET), 320);
    assertThat(texts(".verdict.good h2")).containsExactly("Passed");

    open(loadReport(), 320);
    assertThat(texts(".verdict.unsure h2")).containsExactly("Not every check was on time");
  }

  @Test
  void theHeadlineMedianLeavesOutRefusals() throws IOException {
    open(loadReport(), 1200);

    assertThat(texts(".figure")).contains("201 ms\nmedian of 2xx answers");
  }

  @Test
  void theLatencyLineBreaksForAnOutage() throws IOException {
    open(loadReport(), 1200);

    // The drawn length, as a share of the axis: one second on each side, of nine.
    Object drawn =
        browser.executeScript(
            "return [...document.querySelectorAll('path')].find(path => path.textContent == 'p50').getTotalLength()");
    assertThat(((Number) drawn).doubleValue()).isBetween(22.0, 22.5);
    assertThat(texts(".chart li")).contains("no answers");
    assertThat(browser.findElements(By.cssSelector(".chart rect"))).hasSize(1);
  }

  @Test
  void theKneeIsMarkedAtTheCapacityInBothCharts() throws Exception {
    Finding found = new Workers(150, 100, 200).search(TIMEOUT, new Random(0));
    open(sizeReport(found, "a validator"), 1200);

    String knee = "knee %d/s".formatted(found.capacity());
    assertThat(texts(".mark text")).map(text -> text.replace(",", "")).containsExactly(knee, knee);
    int highest = found.steps().stream().mapToInt(Step::rate).max().orElseThrow();
    Rectangle plot = browser.findElement(By.cssSelector("svg[role=img]")).getRect();
    int expected = plot.x + plot.width * found.capacity() / highest;
    assertThat(browser.findElement(By.cssSelector(".mark line")).getRect().x)
        .isBetween(expected - 2, expected + 2);
    assertThat(texts("pre")).singleElement().asString().contains("checkgate.sla=300ms");
  }

  @ParameterizedTest
  @ValueSource(ints = {320, 1200})
  void bothFitTheScreenAndKeepTextAsText(int width) throws Exception {
    String text = "\"'><img/src=x>" + "W".repeat(20);
    Path html = folder.resolve("run.html");
    try (var endpoint = new Endpoint()) {
      String json =
          "{\"backend\":\"%1$s\",\"reason\":\"%1$s\"}".formatted(text.replace("\"", "\\\""));
      endpoint.reply =
          (check, response) ->
              Endpoint.send(response.status(check.number() % 2 == 0 ? 200 : 503), json);
      Invocation.of(
          new LoadCommand(),
          endpoint.url("h2c") + "w".repeat(200),
          "--rate=100",
          "--duration=100ms",
          "--sla=1m",
          "--mix=1:A=" + text,
          "--html=" + html);
    }
    String size = sizeReport(new Workers(600, 100, 200).search(TIMEOUT, new Random(0)), text);

    for (String report : List.of(Files.readString(html), size)) {
      open(report, width);

      assertThat(texts("main")).singleElement().asString().contains(text);
      assertThat(browser.findElements(By.cssSelector("img, script, link"))).isEmpty();
      assertThat(browser.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
      assertThat(
              browser.executeScript(
                  "return [...document.querySelectorAll('html, .card')].filter(box => box.scrollWidth > box.clientWidth).map(box => box.innerText)"))
          .isEqualTo(List.of());
      assertThat(browser.findElements(By.cssSelector(".chart text")))
          .isNotEmpty()
          .allSatisfy(label -> assertThat(label.getRect().height).isGreaterThan(10));
    }
  }

  /** Ten seconds of answers in 201 ms, but for quick refusals from the second to the eighth. */
  private static String loadReport(Gate... gates) {
    var refusal = new Reply(23 * MS, new Ending(Kind.REFUSED, "503 overloaded", null));
    Result run =
        VirtualRuns.run(
            new Plan(100, Duration.ofSeconds(10), TIMEOUT, TIMEOUT),
            new Random(0),
            due ->
                due >= 2000 * MS && due < 8000 * MS
                    ? refusal
                    : new Reply(201 * MS, VirtualRuns.OK));
    return LoadReport.html(Judgement.of(run, List.of(gates), false));
  }

  private static String sizeReport(Finding found, String subtitle) {
    return SizeReport.html(
        new SizeSummary(
            Advice.of(found, VirtualRuns.TARGET, TIMEOUT), "2xx", TIMEOUT.toMillis(), 0),
        subtitle);
  }

  private void open(String html, int width) throws IOException {
    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false));
    browser.get(
        Files.writeString(Files.createTempFile(folder, "report", ".html"), html)
            .toUri()
            .toString());
  }

  private static List<String> texts(String selector) {
    return browser.findElements(By.cssSelector(selector)).stream()
        .map(WebElement::getText)
        .toList();
  }
}
