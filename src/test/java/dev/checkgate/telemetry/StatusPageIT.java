package dev.checkgate.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.check.Cause;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;

/** The status page in Chromium, on a real gateway. */
class StatusPageIT {
  private static ChromeDriver browser;

  @AutoClose private final StubValidator validator = new StubValidator();
  private final String urls = "validator.urls=" + validator.url("http");

  @BeforeAll
  static void startBrowser() {
    var options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-component-update",
                "--disable-background-networking");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    var driver = new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver"));
    browser = new ChromeDriver(driver.build(), options);
  }

  @AfterAll
  static void stopBrowser() {
    browser.quit();
  }

  @BeforeEach
  void forgetTheLastPage() {
    browser.get("about:blank");
    browser.manage().logs().get(LogType.BROWSER);
    browser.manage().window().setSize(new Dimension(1200, 900));
  }

  @Test
  void itDrawsAHealthyGatewayFromItsOwnFilesAndKeepsNamesAsText() {
    String name = "<img src=x> \"a\\n\"} 1";
    try (var gateway = open(urls, "--BACKEND_NAME=" + name)) {
      awaitVerdict("Idle", () -> {});
      awaitVerdict("Keeping up", () -> gateway.post("{}"));

      assertThat(text("#name")).isEqualTo(name);
      assertThat(text("#load output")).isEqualTo("100% on time");
      assertThat(text("#slots output")).endsWith(" of 2,000");
      assertThat(text("#latency .u-legend")).containsPattern("SLA\\s*61,000");
      assertThat(text("#members")).contains(validator.url("http"), "Up");
      assertThat(browser.findElements(By.cssSelector(".chart canvas"))).hasSize(4);
      assertThat(browser.findElements(By.cssSelector(".blamed"))).isEmpty();
      // A script error, a missing file and a breach of the policy would all be logged.
      assertThat(browser.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
    }
  }

  @Test
  void theRateLimitPointsAtTheCallers() {
    try (var gateway = open(urls, "rate-limit.per-second=1")) {
      awaitVerdict("checkgate.rate-limit.per-second", () -> gateway.post("{}"));
      assertThat(text(".blamed h3")).isEqualTo("Callers");
      assertThat(text("#refusals .u-legend")).contains("rate-limited");
    }
  }

  @Test
  void theCeilingPointsAtTheGateway() throws Exception {
    validator.hold();
    try (var gateway = open(urls, "bulkhead.max-concurrent=1")) {
      gateway.postAsync("{}");
      var held = validator.next();
      awaitVerdict("checkgate.bulkhead.max-concurrent", () -> gateway.post("{}"));
      assertThat(text(".blamed h3")).isEqualTo("Gateway");
      held.echo();
    }
  }

  @Test
  void anOpenBreakerPointsAtTheValidator() throws Exception {
    try (var gateway =
        open(
            "validator.urls=http://127.0.0.1:" + Wire.freePort(),
            "fallback.body={}",
            "fallback.status=200")) {
      awaitVerdict("Every breaker is open. The fallback is answering", () -> gateway.post("{}"));
      assertThat(text(".blamed h3")).isEqualTo("Validators");
      assertThat(text("#members")).contains("Breaker open");
    }
  }

  @Test
  void withSeveralRoutesItFollowsTheWorstUntilOneIsPicked() throws Exception {
    try (var gateway =
        open(
            urls,
            "routes.policy.path=/policy/**",
            "routes.policy.methods=GET",
            "routes.policy.sla=60s",
            "routes.policy.validator.urls=http://127.0.0.1:" + Wire.freePort())) {
      Runnable both =
          () -> {
            gateway.post("{}");
            gateway.get("/policy/x");
          };
      awaitVerdict("Route policy: A validator is the bottleneck", both);
      assertThat(text("#routes"))
          .containsPattern("default\\s+100%")
          .containsPattern("policy\\s+0%.*GET /policy/");
      assertThat(text("#latency .u-legend")).containsPattern("SLA\\s*60,000");

      browser.findElement(By.linkText("default")).click();
      awaitVerdict("Route default: Keeping up", both);
      assertThat(text("#members")).contains(validator.url("http"));
      assertThat(text("#latency .u-legend")).containsPattern("SLA\\s*61,000");
      assertThat(browser.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
    }
  }

  @Test
  void itShowsEachPriorityAndTheHeaviestCallersAsText() {
    try (var gateway = open(urls, "priority.header=P", "caller.header=C", "caller.reveal=true")) {
      validator.behave(check -> check.answer(check.headers.contains("P") ? 200 : 500, ""));
      await()
          .pollInterval(Duration.ofMillis(100))
          .untilAsserted(
              () -> {
                gateway.post("{}", "P", "critical", "C", "<b>shop</b>");
                gateway.post("{}");
                assertThat(text("#classes"))
                    .containsPattern(
                        "critical\\s+100%[\\s\\S]*normal\\s+0%[\\s\\S]*sheddable\\s+–");
                assertThat(text("#callers"))
                    .containsPattern("<b>shop</b>\\s+100%")
                    .containsPattern("\\(unnamed\\)\\s+0%");
              });
    }
  }

  @Test
  void itSaysWhenTheGatewayIsGoneAndFindsItAgain() throws Exception {
    String port = "--management.server.port=" + Wire.freePort();
    try (var gateway = open(urls, port)) {
      awaitVerdict("Keeping up", () -> gateway.post("{}"));
    }
    awaitVerdict("The gateway is unreachable", () -> {});
    try (var gateway = new TestGateway(urls, port, "--BACKEND_NAME=gate-2")) {
      awaitVerdict("Keeping up", () -> gateway.post("{}"));
      assertThat(text("#name")).isEqualTo("gate-2");
    }
  }

  @Test
  void itFollowsTheColourSchemeAndFitsAPhone() {
    try (var gateway = open(urls + "/" + "long".repeat(30))) {
      awaitVerdict("Keeping up", () -> gateway.post("{}"));
      assertThat(backgroundIn("dark")).isNotEqualTo(backgroundIn("light"));
      browser.executeCdpCommand(
          "Emulation.setDeviceMetricsOverride",
          Map.of("width", 360, "height", 700, "deviceScaleFactor", 1, "mobile", false));
      await()
          .until(
              () -> script("return document.querySelector('canvas').clientWidth < 360"),
              Boolean.TRUE::equals);
      assertThat(script("return document.documentElement.scrollWidth <= innerWidth"))
          .isEqualTo(true);
    } finally {
      browser.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }
  }

  /** Causes that a test cannot bring about at will, given to the page's own rule as rates. */
  @Test
  void eachCauseIsBlamedOnTheRightParty() {
    try (var gateway = open(urls)) {
      assertThat(browser.getCurrentUrl()).isEqualTo(gateway.management("/").toString());
      Map.ofEntries(
              Map.entry(refused(Map.of(Cause.LIMIT, 50)), "validator"),
              Map.entry(refused(Map.of(Cause.LIMIT, 35, Cause.CPU, 15)), "gateway"),
              Map.entry(refused(Map.of(Cause.LIMIT, 49, Cause.CPU, 1)), "validator"),
              Map.entry(refused(Map.of(Cause.MEMORY, 50)), "gateway"),
              Map.entry(refused(Map.of(Cause.NO_ANSWER, 50)), "validator"),
              Map.entry(refused(Map.of(Cause.SHORT_DEADLINE, 50)), "caller"),
              Map.entry(refused(Map.of(Cause.BLOCKING_TIMEOUT, 50)), "gateway"),
              Map.entry(
                  refused(Map.of(Cause.NO_ANSWER, 15, Cause.UNKNOWN_PATH, 20))
                      + ", reasons: {'validator-busy': 15}",
                  "validator"),
              Map.entry("reasons: {'validator-error': 50}, validators: []", "gateway"),
              Map.entry(refused(Map.of(Cause.LARGE_BODY, 50)), "caller"),
              Map.entry(refused(Map.of(Cause.BLOCKING_ERROR, 50)), "gateway"),
              Map.entry("abandoned: 50", "caller"),
              Map.entry("healthy: 100", "gateway"),
              Map.entry("onTime: 99.5, healthy: 99.5, reasons: {timeout: 0.5}", "well"),
              Map.entry("onTime: 100, validators: [{up: true}, {up: false}]", "validator"),
              Map.entry("offered: 0, inFlight: 3", "waiting"))
          .forEach((rates, party) -> assertThat(verdictOn(rates)).as(rates).isEqualTo(party));
    }
  }

  @Test
  void ratesAndQuantilesComeFromTheDifferenceOfTwoReadings() {
    try (var gateway = open(urls)) {
      Object figures =
          browser.executeScript(
              """
              return import('./meters.js').then(({reading, rates}) => {
                const [first, last] = [reading(arguments[0])[0], reading(arguments[0])[0]];
                Object.assign(first, {uptime: 10, onTime: 1000});
                Object.assign(last, {uptime: 12, onTime: 1100});
                // 100 checks between the SLA's last two tenths, 54.9 s and 61 s.
                last.buckets.filter(({le}) => !(le < 61)).forEach((bucket) => bucket.value += 100);
                const {onTime, p50, p99} = rates([first, last]);
                return [onTime, p50, p99].map(Math.round).join(' ');
              });
              """,
              gateway.metrics());
      assertThat(figures).isEqualTo("50 57950 60939");
    }
  }

  private static String refused(Map<Cause, Integer> rates) {
    return rates.entrySet().stream()
        .map(
            rate ->
                "{cause: '%s', party: '%s', value: %d}"
                    .formatted(
                        rate.getKey().label(),
                        rate.getKey().party().name().toLowerCase(Locale.ROOT),
                        rate.getValue()))
        .collect(Collectors.joining(", ", "refusals: [", "]"));
  }

  private static Object verdictOn(String rates) {
    return script(
        """
        return import('./verdict.js').then(({verdict}) => verdict({
          offered: 100, onTime: 50, healthy: 50, degraded: 0, abandoned: 0, reasons: {},
          refusals: [], inFlight: 0,
          limit: 10,  ceiling: 10, validators: [{up: true}], %s}).kind);
        """
            .formatted(rates));
  }

  private static String backgroundIn(String scheme) {
    var feature = Map.of("name", "prefers-color-scheme", "value", scheme);
    browser.executeCdpCommand("Emulation.setEmulatedMedia", Map.of("features", List.of(feature)));
    return browser.findElement(By.tagName("body")).getCssValue("background-color");
  }

  private static TestGateway open(String... settings) {
    var gateway = new TestGateway(settings);
    browser.get(gateway.management("/").toString());
    return gateway;
  }

  /** Keeps the traffic going until the page has seen enough of it. */
  private static void awaitVerdict(String words, Runnable traffic) {
    await()
        .pollInterval(Duration.ofMillis(50))
        .untilAsserted(
            () -> {
              traffic.run();
              assertThat(text(".verdict")).contains(words);
            });
  }

  private static String text(String selector) {
    return (String)
        browser.executeScript("return document.querySelector(arguments[0]).innerText", selector);
  }

  private static Object script(String source) {
    return browser.executeScript(source);
  }

  private static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new AssertionError(program + " is not on the PATH"))
        .toFile();
  }
}
