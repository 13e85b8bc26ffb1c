package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.check.CheckListener;
import dev.checkgate.io.EventLoops;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.telemetry.RouteMeters;
import dev.checkgate.wiring.GatewayConfiguration;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.core.env.MapPropertySource;
import tools.jackson.databind.JsonNode;

class ManagementPortTest {
  @AutoClose private final StubValidator validator = new StubValidator();

  @AutoClose
  private final TestGateway gateway = new TestGateway("validator.urls=" + validator.url("http"));

  @Test
  void itServesEachFileOfTheStatusPageUnderThePolicy() {
    for (StatusPage.File file : StatusPage.FILES) {
      var response = send("GET", file.path());
      assertThat(response.statusCode()).as(file.path()).isEqualTo(200);
      assertThat(response.body()).isNotBlank();
      assertThat(response.headers().firstValue("content-type")).hasValue(file.type());
      assertThat(response.headers().firstValue("content-security-policy").orElseThrow())
          .startsWith("default-src 'none';")
          .doesNotContain("unsafe", "*", "http");
    }
  }

  @Test
  void theReportIsJsonAndItsCursorLeavesOutWhatWasSent() {
    gateway.post("{}");
    JsonNode first =
        await().until(() -> status(""), json -> json.at("/route/checks/onTime").asInt() == 1);
    assertThat(first.at("/gateway/name").asString()).isEqualTo("gate-1");
    assertThat(first.at("/routes/0/serves").asString()).isEqualTo("POST /check");
    assertThat(first.at("/route/verdict/kind").asString()).isEqualTo("well");
    assertThat(first.at("/route/validators/0/state").asString()).isEqualTo("up");

    String after = "?after=" + first.at("/history/cursor").asString();
    JsonNode next =
        await().until(() -> status(after), json -> !json.at("/history/points").isEmpty());
    assertThat(next.at("/history/points/0/at").asDouble())
        .isGreaterThan(first.at("/gateway/uptime").asDouble());
    assertThat(status("?route=%3Cnone%3E&after=%5B").at("/history/points/0"))
        .isEqualTo(first.at("/history/points/0"));
  }

  @Test
  void withThePortOffNothingIsSampled() {
    var off =
        TestGateway.properties(
            "validator.urls=" + validator.url("http"), "--management.server.port=-1");
    try (var loops = new EventLoops("off", 1);
        var context =
            GatewayConfiguration.context(
                List.of(new MapPropertySource("test", off)),
                loops,
                new DefaultSslBundleRegistry())) {
      context.refresh();
      assertThat(context.getBeanProvider(CheckListener.class).stream())
          .singleElement()
          .isInstanceOf(RouteMeters.class);
      assertThat(context.getBeanProvider(Sampler.class).stream()).isEmpty();
    }
  }

  @Test
  void itIsReadOnlyAndServesNothingElse() {
    assertThat(send("POST", "/").statusCode()).isEqualTo(404);
    assertThat(send("DELETE", "/metrics").statusCode()).isEqualTo(404);
    assertThat(send("GET", "/logback.xml").statusCode()).isEqualTo(404);
    assertThat(send("POST", "/check").statusCode()).isEqualTo(404);
  }

  @Test
  void theTrafficPortShowsNoneOfIt() {
    assertThat(gateway.get("/").statusCode()).isEqualTo(404);
    assertThat(gateway.get("/status").statusCode()).isEqualTo(404);
    assertThat(gateway.get("/metrics").statusCode()).isEqualTo(404);
  }

  private JsonNode status(String query) {
    return TestGateway.json(send("GET", "/status" + query));
  }

  private HttpResponse<String> send(String method, String path) {
    var request =
        HttpRequest.newBuilder(gateway.management(path)).method(method, BodyPublishers.noBody());
    return TestGateway.HTTP1.sendAsync(request.build(), BodyHandlers.ofString()).join();
  }
}
