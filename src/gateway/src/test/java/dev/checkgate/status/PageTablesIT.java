package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.StubValidator;
import dev.checkgate.support.Wire;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Routes, priorities and callers in Chromium, on a real gateway. */
class PageTablesIT {
  @RegisterExtension static final Browser browser = new Browser();

  @AutoClose private final StubValidator validator = new StubValidator();
  private final String urls = "validator.urls=" + validator.url("http");

  @Test
  void withSeveralRoutesItFollowsTheWorstUntilOneIsPicked() throws Exception {
    try (var gateway =
        browser.open(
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
      browser.awaitText("#headline", "Route policy: Validator .* is down", both);
      browser.awaitText(
          "#routes",
          "policy\\s+Validator trouble\\s+0%[\\s\\S]*default\\s+Keeping up\\s+100%",
          both);
      assertThat(browser.find("#routes tr:first-child td").getDomAttribute("data-note"))
          .startsWith("GET /policy/");
      assertThat(browser.text("#latency .u-legend")).containsPattern("SLA\\s*60,000");

      browser.find("#routes a[href='#default']").click();
      browser.awaitText("#headline", "Route default: Keeping up", both);
      assertThat(browser.text("#members")).contains(validator.url("http"));
      assertThat(browser.text("#latency .u-legend")).containsPattern("SLA\\s*61,000");
      assertThat(browser.text("#refusals .u-legend")).doesNotContain("validator-down");
      assertThat(browser.log()).isEmpty();
    }
  }

  @Test
  void amongManyRoutesTheFailingOneComesFirstAndItsTroubleStaysInTheList() {
    List<String> settings = new ArrayList<>(List.of(urls, "methods=GET"));
    for (char name = 'a'; name <= 'm'; name++) {
      settings.addAll(
          List.of(
              "routes." + name + "." + urls,
              "routes." + name + ".path=/" + name,
              "routes." + name + ".methods=GET"));
    }
    validator.behave(check -> check.answer(500, ""));
    try (var gateway = browser.open(settings.toArray(String[]::new))) {
      browser.awaitText(
          "#routes tr:first-child", "^m\\s+Validator trouble", () -> gateway.get("/m"));
      validator.behave(StubValidator.Received::echo);
      browser.awaitText("#routes tr:last-child", "^m\\s+Keeping up", () -> gateway.get("/m"));
      browser.find("#routes a[href='#a']").click();
      browser.awaitText("#headline", "^Route a: Idle");
      assertThat(browser.text("#incidents")).containsPattern("Route m: Validator .*\\s+Over");
    }
  }

  @Test
  void itShowsWhatTheCacheDoesAndSaysWhenAnswersAreStale() {
    try (var gateway =
        browser.open(urls, "cache.ttl=0", "cache.stale-if-error=1h", "validator.idle-timeout=0")) {
      browser.awaitText("#cache", "Hits\\s+0%[\\s\\S]*Misses\\s+100%", () -> gateway.post("{}"));
      validator.close();
      browser.awaitText("#cache", "Stale answers\\s+[1-9]", () -> gateway.post("{}"));
      browser.awaitText(
          "#explanation", "The cache is giving stale answers.$", () -> gateway.post("{}"));
    }
  }

  @Test
  void itShowsEachPriorityAndTheHeaviestCallersAsText() {
    validator.behave(check -> check.answer(check.headers.contains("P") ? 200 : 500, ""));
    try (var gateway =
        browser.open(urls, "priority.header=P", "caller.header=C", "caller.reveal=true")) {
      Runnable both =
          () -> {
            gateway.post("{}", "P", "critical", "C", "<b>shop</b>");
            gateway.post("{}");
          };
      browser.awaitText(
          "#classes", "critical\\s+100%[\\s\\S]*normal\\s+0%[\\s\\S]*sheddable\\s+–", both);
      browser.awaitText("#callers", "<b>shop</b>\\s+100%", both);
      browser.awaitText("#callers", "\\(unnamed\\)\\s+0%", both);
    }
  }
}
