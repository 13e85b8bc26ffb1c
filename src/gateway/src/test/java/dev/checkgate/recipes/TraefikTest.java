package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Wire;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Sends the gateway what Traefik's pkg/middlewares/auth/forward.go makes of the recipe. */
class TraefikTest extends ProxyContract {
  private final JsonNode http = recipe.yaml("traefik-routes.yml").get("http");
  private final JsonNode forwardAuth = http.at("/middlewares/checkgate/forwardAuth");

  TraefikTest() {
    super("forward-auth");
  }

  @Override
  Wire send(Request visit) throws IOException {
    var allowed = forwardAuth.path("authRequestHeaders").valueStream().map(JsonNode::asString);
    Map<String, String> headers = new TreeMap<>(visit.headers());
    if (forwardAuth.hasNonNull("authRequestHeaders")) {
      headers.keySet().retainAll(allowed.toList());
    }
    headers.putAll(
        Map.of(
            "X-Forwarded-Method", visit.method(),
            "X-Forwarded-Uri", visit.target(),
            "X-Forwarded-Proto", "http",
            "X-Forwarded-Host", "shop.test",
            "X-Forwarded-Port", "80",
            "X-Forwarded-For", "127.0.0.1",
            "Accept-Encoding", "gzip"));
    String path = URI.create(forwardAuth.get("address").asString()).getPath();
    return new Request("GET", path, headers, "").sendTo(gateway.port());
  }

  @Test
  void theRouterAsksFirstAndTrustsNoForwardedHeader() {
    assertThat(http.at("/routers/app/middlewares/0").asString()).isEqualTo("checkgate");
    assertThat(forwardAuth.get("trustForwardHeader").asBoolean()).isFalse();
  }

  @Test
  void aDenialKeepsItsRelativeLocation() throws Exception {
    assertThat(forwardAuth.path("preserveLocationHeader").asBoolean(false)).isTrue();
    start();
    try (Wire visit = send(Request.PLAIN)) {
      validator.next().answer(302, "", "Location", "/login");
      assertThat(visit.head())
          .startsWith("HTTP/1.1 302")
          .containsIgnoringCase("\r\nlocation: /login\r\n");
    }
  }

  @Test
  void theValidatorsUserReplacesBothSpellingsOfTheVisitors() throws Exception {
    assertThat(forwardAuth.path("authResponseHeaders").valueStream().map(JsonNode::asString))
        .containsExactly("X-User", "X_User");
    start();
    assertThat(approvalWith("X-User", "alice")).contains("\r\nx-user: alice\r\n");
  }
}
