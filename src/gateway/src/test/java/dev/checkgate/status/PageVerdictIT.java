package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The headline and the validators' states in Chromium, on a real gateway. */
class PageVerdictIT {
  @RegisterExtension static final Browser browser = new Browser();

  @AutoClose private final StubValidator validator = new StubValidator();
  private final String urls = "validator.urls=" + validator.url("http");

  @Test
  void theRateLimitPointsAtTheCallers() {
    try (var gateway = browser.open(urls, "rate-limit.per-second=1")) {
      browser.awaitText(".verdict", "checkgate.rate-limit.per-second", () -> burst(gateway));
      assertThat(browser.text(".blamed h3")).isEqualTo("Callers");
      assertThat(browser.text("#refusals .u-legend")).contains("rate-limited");
    }
  }

  @Test
  void theCeilingPointsAtTheGateway() throws Exception {
    validator.hold();
    try (var gateway = browser.open(urls, "bulkhead.max-concurrent=1")) {
      gateway.postAsync("{}");
      var held = validator.next();
      browser.awaitText(".verdict", "checkgate.bulkhead.max-concurrent", () -> gateway.post("{}"));
      assertThat(browser.text(".blamed h3")).isEqualTo("Gateway");
      held.echo();
    }
  }

  @Test
  void withOneValidatorDeadAndOneOverloadedItNamesBoth() throws Exception {
    String dead = "127.0.0.1:" + Wire.freePort();
    var calls = new AtomicInteger();
    validator.behave(check -> check.answer(calls.incrementAndGet() % 5 == 0 ? 429 : 200, ""));
    try (var gateway = browser.open(urls + ",http://" + dead)) {
      browser.awaitText(
          "#headline",
          "^Validator %s is down, and 127.0.0.1:%d is overloaded$"
              .formatted(dead, validator.port()),
          () -> burst(gateway));
      assertThat(browser.text("#members"))
          .containsPattern("/validate\\s+Overloaded")
          .containsPattern(dead + "\\S*\\s+Down");
      assertThat(browser.text(".blamed h3")).isEqualTo("Validators");
    }
  }

  @Test
  void aValidatorThatFails30PercentOfCallsIsNotUp() {
    var calls = new AtomicInteger();
    validator.behave(check -> check.answer(calls.getAndIncrement() % 10 < 3 ? 500 : 200, ""));
    try (var gateway = browser.open(urls)) {
      browser.awaitText("#members", "Failing\\s+(2[5-9]|3[0-5])[.%]", () -> burst(gateway));
      assertThat(browser.text("#headline")).endsWith(":" + validator.port() + " is failing");
      assertThat(browser.find("#members tr").getDomAttribute("class")).isEqualTo("bad");
    }
  }

  @Test
  void withoutTrafficAValidatorIsUnknownAndIsNotCalled() {
    try (var gateway = browser.open(urls)) {
      browser.awaitText("#members", "Unknown");
      assertThat(note()).isEqualTo("no result yet");
      assertThat(validator.received()).isZero();
      browser.awaitText("#members", "Up", () -> gateway.post("{}"));
      validator.close();
      browser.awaitText("#members", "Unknown");
      assertThat(note()).matches("last result \\d+ s ago");
    }
  }

  @Test
  void withTheOnlyBreakerOpenItIsNotIdle() throws Exception {
    String dead = "127.0.0.1:" + Wire.freePort();
    try (var gateway =
        browser.open("validator.urls=http://" + dead, "fallback.body={}", "fallback.status=200")) {
      browser.awaitText(
          "#explanation", "every breaker is open. The fallback is answering", () -> burst(gateway));
      browser.awaitText("#explanation", "No checks are arriving");
      assertThat(browser.text("#headline")).isEqualTo("Validator " + dead + " is down");
      assertThat(note()).startsWith("breaker open");
    }
  }

  @Test
  void aWrongKeyShowsAndSoDoesARefusedReloadThatHoldsBackTheRightOne() {
    validator.behave(check -> check.answer("new".equals(check.headers.get("key")) ? 200 : 401, ""));
    try (var gateway = browser.open(urls, "validator.headers.Key=old")) {
      browser.awaitText(
          ".verdict",
          "Every answer is a denial\\s+All recent answers are 401",
          () -> burst(gateway));
      assertThat(browser.text("#answers")).containsPattern("401\\s+100%");
      assertThat(browser.find("#reload").isDisplayed()).isFalse();
      assertThat(gateway.reload(urls, "validator.headers.Key=new", "slaa=1s")).isFalse();
      await().until(() -> browser.find("#reload").isDisplayed());
      assertThat(gateway.reload(urls, "validator.headers.Key=new")).isTrue();
      browser.awaitText("#headline", "Keeping up", () -> burst(gateway));
      assertThat(browser.find("#reload").isDisplayed()).isFalse();
    }
  }

  @Test
  void aValidatorThatIsTooSlowIsSaidToTimeOut() {
    validator.behave(check -> {});
    try (var gateway = browser.open(urls, "validator.timeout=50ms")) {
      browser.awaitText("#explanation", "take longer than their timeout", () -> burst(gateway));
      assertThat(browser.text("#headline")).endsWith("is timing out");
      assertThat(note()).startsWith("breaker open");
    }
  }

  @Test
  void aPausedValidatorIsShownBesideTheBackupThatTookOver() {
    validator.behave(check -> check.answer(429, "", "Retry-After", "600"));
    try (var reserve = new StubValidator();
        var gateway =
            browser.open(urls, "validator.max-pause=1h", "backup.urls=" + reserve.url("http"))) {
      browser.awaitText("#members", "Paused[\\s\\S]*backup http\\S+\\s+Up", () -> burst(gateway));
      assertThat(browser.text("#headline")).endsWith(":" + validator.port() + " is paused");
    }
  }

  @Test
  void afterAnOutageOfOneOfTwoTheOtherIsNeverBlamed() {
    try (var other = new StubValidator().behave(check -> check.answer(500, ""));
        var gateway = browser.open(urls + "," + other.url("http"))) {
      browser.awaitText("#members", "Down", () -> burst(gateway));
      other.behave(StubValidator.Received::echo);
      browser.awaitText("#headline", "Keeping up", () -> burst(gateway));
      assertThat(browser.text("#incidents"))
          .contains(":" + other.port())
          .doesNotContain(":" + validator.port());
    }
  }

  @Test
  void troubleEndsWithTheTraffic() {
    try (var gateway = browser.open(urls, "rate-limit.per-second=1")) {
      browser.awaitText("#headline", "callers are the bottleneck", () -> burst(gateway));
      browser.awaitText("#headline", "Idle");
      assertThat(browser.text("#incidents")).containsPattern("bottleneck\\s+Over");
    }
  }

  @Test
  void whileWarmingUpItSaysSo() {
    try (var gateway = browser.show(TestGateway.warmingUp(urls))) {
      browser.awaitText("#headline", "^Warming up$");
      gateway.endWarmUp();
      browser.awaitText("#headline", "^Idle$");
    }
  }

  @Test
  void aStrayGetBlamesNobody() {
    try (var gateway = browser.open(urls)) {
      browser.awaitText("#headline", "Idle");
      gateway.get("/");
      browser.awaitText("#refusals .u-legend", "not-found");
      assertThat(browser.text("#headline")).isEqualTo("Idle");
      assertThat(browser.find("#incidents").isDisplayed()).isFalse();
    }
  }

  @Test
  void checksThatEndWhileItSamplesNeverAccuseTheGateway() {
    try (var gateway = browser.open(urls)) {
      browser.awaitText("#headline", "Keeping up", () -> burst(gateway));
      String from = browser.text("#load .u-value");
      var seen = new HashSet<>(Set.of(from));
      await()
          .until(
              () -> {
                burst(gateway);
                seen.add(browser.text("#load .u-value"));
                return seen.size() > 4;
              });
      // Any second with a verdict of trouble would be listed.
      assertThat(browser.text("#incidents")).doesNotContain("passes answers on late");
      assertThat(browser.text("#load .u-legend"))
          .containsPattern("offered\\s*([\\d,.]+)\\s*on time\\s*\\1");
    }
  }

  private static void burst(TestGateway gateway) {
    IntStream.range(0, 10).forEach(n -> gateway.post("{}"));
  }

  private static String note() {
    return browser.find("#members td:nth-child(2)").getDomAttribute("data-note");
  }
}
