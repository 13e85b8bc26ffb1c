package dev.checkgate.server;

import static dev.checkgate.support.TestGateway.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValidatorHeadersTest {
  private static final String KEY = "validator.headers.X-Api-Key=s3cret";

  @AutoClose private final StubValidator validator = new StubValidator().hold();

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void noSpellingOfTheCallersReachesTheValidator(String scheme) throws Exception {
    try (var gateway =
        new TestGateway("validator.urls=" + validator.url(scheme), KEY, "response=envelope")) {
      var answer =
          gateway.postAsync(
              "{}", "X-API-KEY", "a", "x-api-key", "b", "X_Api-Key", "c", "X.Api.Key", "d");
      var call = validator.next();
      call.echo();
      assertThat(call.headers.entries())
          .filteredOn(header -> header.getKey().matches("(?i)x.api.key"))
          .map(Map.Entry::getValue)
          .containsExactly("s3cret");
      assertThat(answer.join().headers() + answer.join().body() + gateway.metrics())
          .doesNotContain("s3cret");
    }
  }

  @Test
  void noCallerCanHaveTheValidatorEchoThem() {
    String urls = "validator.urls=" + validator.url("http");
    try (var gateway = new TestGateway(urls, KEY, "methods=*")) {
      var trace = gateway.request("/check").method("TRACE", BodyPublishers.noBody()).build();
      assertProblem(
          TestGateway.HTTP1.sendAsync(trace, BodyHandlers.ofString()).join(),
          405,
          "method-not-allowed");
    }
    assertThatThrownBy(() -> new TestGateway(urls, KEY, "methods=GET,TRACE"))
        .hasMessageContaining("must not have TRACE");
  }

  @Test
  void withoutAValidatorTheyAreAMistake() {
    assertThatThrownBy(
            () -> new TestGateway(KEY, "routes.b.path=/b", "routes.b.validator.urls=http://v/"))
        .hasMessageContaining("checkgate.validator.headers would do nothing");
  }
}
