package dev.checkgate.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.CheckgateProcess;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator can see of the answers that callers got. */
class AnswersTest {
  @AutoClose private final StubValidator validator = new StubValidator();
  private final String urls = "validator.urls=" + validator.url("http");

  @Test
  void answersAreCountedByABoundedSetOfStatusesAlsoAcrossAReload() {
    validator.behave(check -> check.answer(check.headers.getInt("status"), ""));
    try (var gateway = new TestGateway(urls)) {
      for (String status : "200 204 302 401 401 403 418 422 429 500 503 599".split(" ", -1)) {
        gateway.post("{}", "status", status);
      }
      assertThat(gateway.reload(urls, "validator.headers.Key=new", "sla=62s")).isTrue();
      Map.of(
              "200", 1, "2xx", 1, "3xx", 1, "401", 2, "403", 1, "404", 0, "429", 1, "4xx", 2, "503",
              1, "5xx", 2)
          .forEach(
              (status, count) ->
                  assertThat(
                          gateway.metric(
                              "checkgate_answers_total",
                              "status=\"" + status,
                              validator.url("http")))
                      .as(status)
                      .isEqualTo((double) count));
      assertThat(
              gateway.metrics().lines().filter(line -> line.startsWith("checkgate_answers_total")))
          .hasSize(10);
    }
  }

  @Test
  void aFallbackNamesItsCauseAndOnlyAnUnknownPathIsLogged(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("log");
    try (var gateway =
        new TestGateway(
            "validator.urls=http://127.0.0.1:" + Wire.freePort(),
            "fallback.status=202",
            "fallback.body=review",
            "decision-log.path=" + log)) {
      assertThat(gateway.post("{}").headers().firstValue("checkgate-cause"))
          .hasValue("no-connection");
      gateway.get("/chek?key=s3cret");
      await().until(() -> Files.readAllLines(log).size() == 2);
      assertThat(Files.readString(log))
          .containsOnlyOnce("\"path\"")
          .contains("\"path\":\"/chek\"")
          .doesNotContain("s3cret");
    }
  }

  @Test
  void theDecisionLogCanGoToStandardOutputAndAnUnusedProxyIsMentioned() throws Exception {
    try (var gateway =
        new CheckgateProcess(
            Map.of("HTTPS_PROXY", "http://u:s3cret@127.0.0.1:1"),
            "--checkgate." + urls,
            "--checkgate.decision-log.path=/dev/stdout")) {
      assertThat(gateway.await("(HTTPS_PROXY is set.*)"))
          .endsWith("checkgate.validator.proxy")
          .doesNotContain("s3cret");
      try (var caller = Wire.to(Integer.parseInt(gateway.await("checks at http://[^:]+:(\\d+)")))) {
        caller
            .send("POST /check HTTP/1.1\nHost: h\nX-Request-Id: r-1\nContent-Length: 0\n\n")
            .message();
      }
      assertThat(gateway.await("^(\\{.*})$")).contains("\"request_id\":\"r-1\"");
    }
  }

  @Test
  void aQuotaCanBeUnderOneASecond() {
    try (var gateway = new TestGateway(urls, "rate-limit.per-second=0.002")) {
      assertThat(gateway.post("{}").statusCode()).isEqualTo(200);
      assertThat(gateway.post("{}").statusCode()).isEqualTo(429);
    }
  }
}
