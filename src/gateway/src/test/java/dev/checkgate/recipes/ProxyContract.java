package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.Program;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for every proxy that asks over HTTP whether to let a visitor in. */
abstract class ProxyContract {
  static final int NO_FALLBACK = 0;

  /** A request to the proxy, or from it. */
  record Request(String method, String target, Map<String, String> headers, String body) {
    static final Request PLAIN = get("/orders");

    static Request get(String target) {
      return new Request("GET", target, Map.of(), "");
    }

    Wire sendTo(int port) throws IOException {
      var text = new StringBuilder(method + " " + target + " HTTP/1.1\nHost: shop.test\n");
      headers.forEach((name, value) -> text.append(name + ": " + value + "\n"));
      if (!body.isEmpty()) {
        text.append("Content-Length: " + body.length() + "\n");
      }
      return Wire.to(port).send(text + "\n" + body);
    }
  }

  final Recipe recipe;
  final StubValidator validator = new StubValidator().hold();
  TestGateway gateway;

  ProxyContract(String name) {
    recipe = new Recipe(name).port(9100, validator.port());
  }

  /** Returns the connection on which the answer comes. */
  abstract Wire send(Request visit) throws IOException;

  /** Reads the answer, and asserts what follows from this status of the gateway's. */
  void assertOutcome(Wire visit, int status) throws IOException {
    assertThat(statusOf(visit)).isEqualTo(status);
  }

  /** The method that the proxy asks with. */
  String method() {
    return "GET";
  }

  /** What the validator must be told of a POST to {@code /orders/a%2Fb?x=1}. */
  void assertDescribesTheVisit(StubValidator.Received check) {
    assertThat(check.method).isEqualTo(method());
    assertThat(check.uri).isEqualTo("/authorize");
    assertThat(check.headers.getAll("x-forwarded-method")).containsExactly("POST");
    assertThat(check.headers.getAll("x-forwarded-uri")).containsExactly("/orders/a%2Fb?x=1");
  }

  void start(String... settings) throws IOException {
    gateway = recipe.gateway(uncached(settings));
  }

  /** So that the validator shows all that the proxy sends, for every visit. */
  static String[] uncached(String... settings) {
    return Stream.concat(
            Stream.of("validator.forward-headers=*", "cache.ttl="), Stream.of(settings))
        .toArray(String[]::new);
  }

  void startWith(int fallback, String... settings) throws IOException {
    List<String> all = new ArrayList<>(List.of(settings));
    if (fallback != NO_FALLBACK) {
      all.addAll(List.of("fallback.status=" + fallback, "fallback.body=unchecked"));
    }
    start(all.toArray(String[]::new));
  }

  static int statusOf(Wire visit) throws IOException {
    try (visit) {
      return Integer.parseInt(visit.head().substring(9, 12));
    }
  }

  /** For a proxy that is not run: the head of the gateway's approval, in lower case. */
  String approvalWith(String... headers) throws Exception {
    try (Wire visit = send(Request.PLAIN)) {
      validator.next().answer(200, "", headers);
      return visit.head().toLowerCase(Locale.ROOT);
    }
  }

  @AfterEach
  void stop() {
    try (validator) {
      if (gateway != null) {
        gateway.close();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 401, 403, 500})
  void theValidatorDecidesEvenWithAFallbackThatApproves(int verdict) throws Exception {
    startWith(200);
    var credentials = Map.of("Authorization", "Bearer t", "Cookie", "id=7");
    Wire visit = send(new Request("POST", "/orders/a%2Fb?x=1", credentials, "order"));
    var check = validator.next();
    check.answer(verdict, "verdict");

    assertOutcome(visit, verdict);
    assertDescribesTheVisit(check);
    credentials.forEach((name, value) -> assertThat(check.headers.get(name)).isEqualTo(value));
    assertThat(check.headers.get("x-forwarded-host")).isEqualTo("shop.test");
    assertThat(check.headers.get("x-forwarded-for")).isEqualTo("127.0.0.1, 127.0.0.1");
    assertThat(check.body).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {NO_FALLBACK, 200, 403})
  void aValidatorThatIsDown(int fallback) throws Exception {
    recipe.port(9100, Program.freePort());
    startWith(fallback);
    assertOutcome(send(Request.PLAIN), fallback == NO_FALLBACK ? 502 : fallback);
  }

  @ParameterizedTest
  @ValueSource(ints = {NO_FALLBACK, 200})
  void aValidatorThatHangs(int fallback) throws Exception {
    startWith(fallback, "validator.timeout=500ms");
    assertOutcome(send(Request.PLAIN), fallback == NO_FALLBACK ? 504 : fallback);
  }

  @ParameterizedTest
  @ValueSource(ints = {NO_FALLBACK, 200})
  void aValidatorThatIsFull(int fallback) throws Exception {
    startWith(fallback, "bulkhead.max-concurrent=1");
    Wire first = send(Request.PLAIN);
    var held = validator.next();

    assertOutcome(send(Request.PLAIN), fallback == NO_FALLBACK ? 503 : fallback);
    held.answer(403, "");
    assertOutcome(first, 403);
  }

  @Test
  void theRateLimitNeverBringsOnTheFallback() throws Exception {
    startWith(200, "rate-limit.per-second=1");
    validator.behave(check -> check.answer(403, ""));
    await()
        .untilAsserted(
            () -> {
              // The first takes the one token.
              assertThat(statusOf(send(Request.PLAIN))).isNotEqualTo(200);
              assertOutcome(send(Request.PLAIN), 429);
            });
  }

  @Test
  void aVisitorsHeadersDoNotSteerTheCheck() throws Exception {
    start();
    var headers =
        Map.of(
            "X-Timeout-Ms", "1",
            "X-Envoy-Expected-Rq-Timeout-Ms", "1",
            "Grpc-Timeout", "1m",
            "X-Request-Id", "chosen",
            "Content-Type", "application/grpc",
            "X-Forwarded-Method", "GET",
            "X-Forwarded-Uri", "/public",
            "X-Forwarded-Host", "public.test",
            "Connection", "X-Forwarded-Method, X-Forwarded-Uri");
    Wire visit = send(new Request("POST", "/orders/a%2Fb?x=1", headers, "order"));
    var check = validator.next();
    check.answer(403, "");

    assertOutcome(visit, 403);
    assertDescribesTheVisit(check);
    assertThat(check.headers.getInt("x-timeout-ms")).isGreaterThan(1);
    assertThat(check.headers.get("x-request-id")).isNotEqualTo("chosen");
    assertThat(check.headers.get("x-forwarded-host")).isEqualTo("shop.test");
    assertThat(check.headers.get("content-type")).isNull();
  }

  @Test
  void aVisitToHealthzIsCheckedLikeAnyOther() throws Exception {
    start();
    for (String target : List.of("/healthz", "/healthz?x=1")) {
      Wire visit = send(Request.get(target));
      var check = validator.next();
      check.answer(403, "");
      assertOutcome(visit, 403);
      assertThat(check.uri).startsWith("/authorize");
    }
  }
}
