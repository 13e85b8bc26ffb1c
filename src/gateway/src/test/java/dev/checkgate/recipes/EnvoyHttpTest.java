package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.Program;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Sends the gateway what Envoy's ext_authz_http_impl.cc and check_request_utils.cc make of the
 * recipe.
 */
class EnvoyHttpTest extends ProxyContract {
  private final Envoy envoy = new Envoy(recipe);
  private final String prefix = envoy.filter.at("/http_service/path_prefix").asString();
  private int timeoutMillis = Recipe.DEADLINE_MILLIS;

  EnvoyHttpTest() {
    super("envoy-http");
  }

  @Override
  Wire send(Request visit) throws IOException {
    List<String> allowed = new ArrayList<>(List.of("authorization"));
    allowed.addAll(envoy.filter.get("allowed_headers").findValuesAsString("exact"));
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(visit.headers());
    headers.putAll(Map.of("x-forwarded-for", "127.0.0.1", "x-forwarded-proto", "http"));
    headers.keySet().removeIf(name -> allowed.stream().noneMatch(name::equalsIgnoreCase));
    headers.put("content-length", "0");
    headers.put("x-envoy-internal", "true");
    headers.put("x-envoy-expected-rq-timeout-ms", String.valueOf(timeoutMillis));
    return new Request(visit.method(), prefix + visit.target(), headers, "").sendTo(gateway.port());
  }

  @Override
  void assertDescribesTheVisit(StubValidator.Received check) {
    assertThat(check.method).isEqualTo("POST");
    assertThat(check.uri).isEqualTo("/authorize/orders/a%2Fb?x=1");
  }

  @Test
  void envoyFailsClosedAndOutwaitsTheSla() {
    envoy.assertFailsClosedAndOutwaitsTheSla();
  }

  @Test
  void theValidatorsUserGoesToTheApp() throws Exception {
    var copied = envoy.filter.at("/http_service/authorization_response/allowed_upstream_headers");
    assertThat(copied.findValuesAsString("exact")).containsExactly("x-user");
    start();
    assertThat(approvalWith("X-User", "alice")).contains("\r\nx-user: alice\r\n");
  }

  @Test
  void aTimeoutBelowTheSlaGetsNoFallbackForAHang() throws Exception {
    startWith(200);
    timeoutMillis = 200;
    assertOutcome(send(Request.PLAIN), 504);
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "HEAD", "PUT", "DELETE", "OPTIONS", "PROPFIND"})
  void everyMethodIsChecked(String method) throws Exception {
    start();
    Wire visit = send(new Request(method, "/", Map.of(), ""));
    var check = validator.next();
    check.answer(403, "");
    assertOutcome(visit, 403);
    assertThat(check.method + " " + check.uri).isEqualTo(method + " /authorize/");
  }

  @Test
  void aVisitorCannotClimbFromThePrefixToHealthz() throws Exception {
    startWith(200);
    assertOutcome(send(Request.get("/../healthz")), 400);
    assertOutcome(send(Request.get("/%2e%2e/healthz")), 400);
    assertThat(validator.received()).isZero();
  }

  /** Beyond the recipe: an HTTP/2 cluster, content-type allowed, and perhaps with_request_body. */
  @ParameterizedTest
  @CsvSource({"'', x-envoy-internal", "order, x-envoy-auth-partial-body"})
  void aRefusalForAGrpcVisitorIsNoApproval(String body, String header) throws Exception {
    recipe.port(9100, Program.freePort());
    start();
    try (var caller = Http2Wire.to(gateway.port())) {
      caller.open(
          1,
          ":path",
          prefix + "/shop.Orders/Place",
          "content-type",
          "application/grpc",
          "content-length",
          String.valueOf(body.length()),
          header,
          "true");
      assertThat(caller.end(1, body).statusOf(1)).isEqualTo(502);
    }
  }
}
