package dev.checkgate.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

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
  void itIsReadOnlyAndServesNothingElse() {
    assertThat(send("POST", "/").statusCode()).isEqualTo(404);
    assertThat(send("DELETE", "/metrics").statusCode()).isEqualTo(404);
    assertThat(send("GET", "/logback.xml").statusCode()).isEqualTo(404);
    assertThat(send("POST", "/check").statusCode()).isEqualTo(404);
  }

  @Test
  void theTrafficPortShowsNoneOfIt() {
    assertThat(gateway.get("/").statusCode()).isEqualTo(404);
    assertThat(gateway.get("/metrics").statusCode()).isEqualTo(404);
  }

  private HttpResponse<String> send(String method, String path) {
    var request =
        HttpRequest.newBuilder(gateway.management(path)).method(method, BodyPublishers.noBody());
    return TestGateway.HTTP1.sendAsync(request.build(), BodyHandlers.ofString()).join();
  }
}
