package dev.checkgate.recipes;

import static dev.checkgate.support.TestGateway.HTTP1;
import static dev.checkgate.support.TestGateway.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.support.Program;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The recipe's script, before a stub that answers with the method and path that it got. */
class OpaIT {
  private static final String NO = "{\"result\":false}";

  @AutoClose
  private final StubValidator opa =
      new StubValidator().behave(check -> check.answer(200, check.method + " " + check.uri));

  private final Recipe recipe = new Recipe("opa").port(8181, opa.port());
  @AutoClose private TestGateway gateway;

  private void startWithFallback() {
    gateway = recipe.gateway("fallback.status=200", "fallback.body=" + NO);
  }

  private String ask() throws Exception {
    return Program.run("sh", "-c", recipe.text("ask.sh"));
  }

  @Test
  void readsPass() throws Exception {
    gateway = recipe.gateway();
    assertThat(ask()).isEqualTo("POST /v1/data/shop/allow");
    assertThat(gateway.get("/v1/data/shop?pretty=true").body())
        .isEqualTo("GET /v1/data/shop?pretty=true");
  }

  @ParameterizedTest
  @CsvSource({
    "PUT, /v1/data/shop/admins, 405, method-not-allowed",
    "PATCH, /v1/data, 405, method-not-allowed",
    "DELETE, /v1/data/shop, 405, method-not-allowed",
    "PUT, /v1/policies/shop, 404, not-found",
    "POST, /v1/query, 404, not-found",
    "POST, /v1/data/%2e%2e/query, 400, bad-request"
  })
  void nothingElseDoes(String method, String path, int status, String reason) throws Exception {
    startWithFallback();
    var request = gateway.request(path).method(method, BodyPublishers.ofString("{}")).build();
    assertProblem(HTTP1.send(request, BodyHandlers.ofString()), status, reason);
    assertThat(opa.received()).isZero();
  }

  @Test
  void aRefusalIsNoDecision() throws Exception {
    gateway = recipe.port(8181, Program.freePort()).gateway();
    assertThatThrownBy(this::ask).hasMessageContaining("returned error: 502");
  }

  @Test
  void theFallbackReadsAsADecision() throws Exception {
    recipe.port(8181, Program.freePort());
    startWithFallback();
    assertThat(ask()).isEqualTo(NO);
  }
}
