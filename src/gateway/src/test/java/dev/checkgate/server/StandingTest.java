package dev.checkgate.server;

import static dev.checkgate.support.TestGateway.HTTP1;
import static dev.checkgate.support.TestGateway.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

/** From settings and headers to the decision log and the metrics. */
class StandingTest {
  @AutoClose private final StubValidator validator = new StubValidator();
  @TempDir private Path folder;

  private TestGateway gateway(String... more) {
    var usual =
        Stream.of(
            "path=/**",
            "validator.urls=" + validator.url("http"),
            "decision-log.path=" + folder.resolve("log"));
    return new TestGateway(Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
  }

  private static void post(TestGateway gateway, String path, String priority, String tenant) {
    var request =
        gateway
            .request(path)
            .headers("x-priority", priority, "x-tenant", tenant)
            .POST(BodyPublishers.noBody());
    assertThat(HTTP1.sendAsync(request.build(), BodyHandlers.discarding()).join().statusCode())
        .isEqualTo(200);
  }

  private List<String> logged(String member) throws IOException {
    return Files.readAllLines(folder.resolve("log")).stream()
        .map(line -> JsonMapper.shared().readTree(line).path(member).asString(""))
        .toList();
  }

  @Test
  void noHeaderIsTrustedByDefault() throws Exception {
    try (var gateway = gateway()) {
      post(gateway, "/", "critical", "t");
      assertThat(gateway.metrics()).doesNotContain("checkgate_priority");
    }
    assertThat(logged("priority")).containsExactly("normal");
    assertThat(logged("caller")).containsExactly("");
  }

  @Test
  void theOperatorsWordWinsOverTheHeaderAndANamedRouteInheritsIt() throws Exception {
    try (var gateway =
        gateway(
            "priority.header=X-Priority",
            "caller.header=X-Tenant",
            "priority.critical.paths=/pay/**,/login",
            "priority.sheddable.paths=/pay/reports/**",
            "priority.sheddable.callers[0]=CN=bulk,O=shop",
            "routes.pay.path=/pay/**",
            "routes.pay.validator.urls=" + validator.url("http"))) {
      post(gateway, "/", "CRITICAL", "t");
      post(gateway, "/", "Sheddable", "t");
      post(gateway, "/", "urgent", "t");
      post(gateway, "/pay/card", "sheddable", "t");
      post(gateway, "/pay/%72eports/1", "critical", "t");
      post(gateway, "/pay/card", "critical", "CN=bulk,O=shop");
      assertThat(gateway.metric("checkgate_priority_on_time_total", "sheddable", "route=\"pay\""))
          .isEqualTo(2);
    }
    assertThat(logged("priority"))
        .containsExactly("critical", "sheddable", "normal", "critical", "sheddable", "sheddable");
  }

  @ParameterizedTest
  @CsvSource({
    "//batch/x, X-Any: 1",
    "/./batch/x, X-Any: 1",
    "/batch;a/x, X-Any: 1",
    "/x, X-Tenant: bulk|Connection: X-Tenant",
    "/x, X-Tenant: shop|X-Tenant: bulk"
  })
  void theOperatorsWordCannotBeEscaped(String path, String lines) throws Exception {
    try (var gateway =
            gateway(
                "priority.header=P",
                "caller.header=X-Tenant",
                "priority.sheddable.paths=/batch/**",
                "priority.sheddable.callers=bulk");
        var caller = Wire.to(gateway.port())) {
      caller
          .send(
              "POST "
                  + path
                  + " HTTP/1.1\nHost: g\nP: critical\n"
                  + lines.replace('|', '\n')
                  + "\n\n")
          .message();
    }
    assertThat(logged("priority")).containsExactly("sheddable");
  }

  @Test
  void aCallerCannotBringOnTheFallbackByLoweringItsOwnPriority() throws Exception {
    validator.hold();
    try (var gateway =
        gateway(
            "priority.header=P",
            "caller.header=C",
            "priority.sheddable.callers=bulk",
            "bulkhead.max-concurrent=1",
            "fallback.body=ok",
            "fallback.status=200")) {
      var first = gateway.postAsync("");
      var held = validator.next();
      assertProblem(gateway.post("", "P", "sheddable"), 503, "overloaded");
      assertThat(gateway.post("", "C", "bulk").body()).isEqualTo("ok");
      held.echo();
      first.join();
    }
  }

  @ParameterizedTest
  @CsvSource({"false, 2bb80d537b1da3e3", "true, secret"})
  void aCallersNameIsHashedUnlessRevealedAndIsNeverALabel(boolean reveal, String shown)
      throws Exception {
    try (var gateway = gateway("caller.header=X-Tenant", "caller.reveal=" + reveal)) {
      post(gateway, "/", "", "secret");
      post(gateway, "/", "", "x".repeat(5000) + 1);
      post(gateway, "/", "", "x".repeat(5000) + 2);
      assertThat(gateway.metrics()).doesNotContain(shown);
    }
    assertThat(logged("caller"))
        .startsWith(shown)
        .doesNotHaveDuplicates()
        .allMatch(label -> label.length() < 100);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          priority.header=X-Priority: critical | must be the name of one header
          priority.critical.callers=shop       | needs checkgate.caller.header or server.ssl.client-auth
          priority.critical.paths=pay          | must be a plain path
          priority.sheddable.paths=/pay/**     | also critical
          priority.normal.paths=/x             | is not a setting
          """)
  void aMistakeNamesItsKey(String setting, String message) {
    assertThatThrownBy(() -> gateway("priority.critical.paths=/pay/**", setting).close())
        .hasMessageContainingAll("checkgate." + setting.split("=", 2)[0], message);
  }
}
