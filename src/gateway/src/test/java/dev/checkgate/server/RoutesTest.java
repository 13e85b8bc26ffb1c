package dev.checkgate.server;

import static dev.checkgate.support.TestGateway.HTTP1;
import static dev.checkgate.support.TestGateway.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.StubValidator.Received;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Methods, prefixes and several routes, over real sockets. */
class RoutesTest {
  @AutoClose private final StubValidator validator = new StubValidator().hold();
  @AutoClose private final StubValidator other = new StubValidator();

  private TestGateway anyApi(String scheme, String methods) {
    return new TestGateway(
        "path=/policy/**",
        "methods=" + methods,
        "validator.urls=" + validator.url(scheme) + "?key=1");
  }

  private static CompletableFuture<HttpResponse<String>> send(
      TestGateway gateway, String method, String target, String body) {
    return HTTP1.sendAsync(
        gateway.request(target).method(method, BodyPublishers.ofString(body)).build(),
        BodyHandlers.ofString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void methodsKeepTheirMeaning(String scheme) throws Exception {
    try (var gateway = anyApi(scheme, "*")) {
      for (String method :
          List.of("GET", "DELETE", "OPTIONS", "PROPFIND", "POST", "PUT", "PATCH")) {
        for (String body : List.of("", "{}")) {
          var answer = send(gateway, method, "/policy/x", body);
          Received check = validator.next();
          assertThat(check.method).isEqualTo(method);
          assertThat(check.body).asString().isEqualTo(body);
          boolean framed = !body.isEmpty() || List.of("POST", "PUT", "PATCH").contains(method);
          assertThat(check.headers.get("content-length"))
              .as(method)
              .isEqualTo(framed ? "" + body.length() : null);
          check.answer(200, method);
          assertThat(answer.join().body()).isEqualTo(method);
        }
      }
      assertThat(gateway.metric("checkgate_requests_total", "method=\"GET\"")).isEqualTo(2);
      assertThat(gateway.metric("checkgate_requests_total", "method=\"other\"")).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void aHeadKeepsALengthOverTheLimitAndBothConnectionsGoOn(String scheme) throws Exception {
    try (var gateway = anyApi(scheme, "HEAD,GET");
        var caller = Wire.to(gateway.port())) {
      caller.send("HEAD /policy/a HTTP/1.1\nHost: g\n\n");
      validator.next().answer(200, "", "content-length", "5000000");
      assertThat(caller.head()).startsWith("HTTP/1.1 200").contains("content-length: 5000000");
      caller.send("GET /policy/b HTTP/1.1\nHost: g\nConnection: close\n\n");
      validator.next().answer(201, "second");
      assertThat(caller.untilClosed()).startsWith("HTTP/1.1 201").endsWith("second");
      assertThat(validator.connections()).isOne();
    }
  }

  @Test
  void aHeadWithoutALengthGainsNeitherALengthNorChunksAndKeepsItsConnection() throws Exception {
    try (var gateway = anyApi("http", "HEAD");
        var caller = Wire.to(gateway.port())) {
      for (int i = 0; i < 2; i++) {
        caller.send("HEAD /policy HTTP/1.1\nHost: g\n\n");
        validator.next().answer(200, "");
        assertThat(caller.head())
            .startsWith("HTTP/1.1 200")
            .doesNotContain("content-length", "chunked");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {
        "/policy /validate?key=1",
        "/policy/ /validate/?key=1",
        "/policy/a%2Fb//c;d=e/./%7e?x=%2f&y[]=1 /validate/a%2Fb//c;d=e/./%7e?key=1&x=%2f&y[]=1",
        "/policy/a|b[0]% /validate/a%7Cb%5B0%5D%25?key=1",
        "http://[::1]:9/policy/x /validate/x?key=1"
      })
  void pathsArriveAsWritten(String sent, String received) throws Exception {
    try (var gateway = anyApi("http", "GET");
        var caller = Wire.to(gateway.port())) {
      caller.send("GET " + sent + " HTTP/1.0\n\n");
      Received check = validator.next();
      check.echo();
      assertThat(check.uri).isEqualTo(received);
    }
  }

  @Test
  void whatIsOutsideTheRouteReachesNoValidator() {
    try (var gateway = anyApi("http", "GET,POST")) {
      var put = send(gateway, "PUT", "/policy/x", "{}").join();
      assertProblem(put, 405, "method-not-allowed");
      assertThat(put.headers().allValues("allow")).containsExactly("GET, POST");
      assertProblem(gateway.get("/policyx/a"), 404, "not-found");
      assertProblem(gateway.get("/policy/../policies"), 400, "bad-request");
      assertProblem(gateway.get("/policy/..%2Fpolicies"), 400, "bad-request");
      assertProblem(
          send(gateway, "POST", "/elsewhere", "x".repeat(100_000)).join(), 404, "not-found");
      assertThat(validator.received()).isZero();
      assertThat(gateway.metric("checkgate_checks_total", "route=\"\"")).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "GET /healthz, 200",
    "OPTIONS /healthz, 200",
    "POST /healthz, 404",
    "DELETE /healthz, 404",
    "OPTIONS *, 404",
    "CONNECT /x, 405",
    "delete /x, 405"
  })
  void someRequestsStayOutOfARouteThatTakesEverything(String line, String status) throws Exception {
    try (var gateway =
            new TestGateway("path=/**", "methods=*", "validator.urls=" + validator.url("http"));
        var caller = Wire.to(gateway.port())) {
      assertThat(caller.send(line + " HTTP/1.1\nHost: g\n\n").head())
          .startsWith("HTTP/1.1 " + status);
      assertThat(validator.received()).isZero();
    }
  }

  @Test
  void aNotModifiedAnswerGainsNoLength() throws Exception {
    try (var gateway = anyApi("http", "GET");
        var caller = Wire.to(gateway.port())) {
      caller.send("GET /policy HTTP/1.1\nHost: g\n\n");
      validator.next().answer(304, "");
      assertThat(caller.head())
          .startsWith("HTTP/1.1 304")
          .doesNotContain("content-length", "chunked", "close");
    }
  }

  @Test
  void aFullOrRateLimitedRouteCostsTheOtherNothing(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("log");
    try (var gateway =
        new TestGateway(
            "validator.urls=" + validator.url("http"),
            "bulkhead.max-concurrent=1",
            "rate-limit.per-second=1",
            "rate-limit.burst=2",
            "fallback.body=review",
            "fallback.status=403",
            "decision-log.path=" + log,
            "routes.other.path=/other",
            "routes.other.methods=PUT",
            "routes.other.validator.urls=" + other.url("http"))) {
      var first = gateway.postAsync("1");
      Received held = validator.next();
      assertThat(gateway.post("2").body()).isEqualTo("review");
      await().until(() -> gateway.post("3").statusCode() == 429);
      assertThat(send(gateway, "PUT", "/other", "4").join().body()).isEqualTo("4");
      other.behave(Received::hangUp);
      assertProblem(send(gateway, "PUT", "/other", "5").join(), 502, "validator-broken");
      assertThat(gateway.metric("checkgate_in_flight", "route=\"default\"")).isOne();
      assertThat(gateway.metric("checkgate_on_time_total", "route=\"other\"")).isOne();
      assertThat(
              gateway.metric(
                  "checkgate_route_info", "route=\"other\"", "path=\"/other\"", "methods=\"PUT\""))
          .isOne();
      held.echo();
      first.join();
      await().until(() -> Files.readString(log).contains("\"route\":\"other\",\"method\":\"PUT\""));
    }
  }

  @Test
  void oneRoutesBodiesLeaveMemoryForTheOthers() {
    var budget = new MemoryBudget(1_000_000);
    var flooded = budget.share(2);
    List<MemoryBudget.Account> held =
        Stream.generate(flooded).takeWhile(account -> account.tryCharge(10_000)).toList();
    assertThat(held).hasSize(62).allMatch(MemoryBudget.Account::isInTheWay);
    MemoryBudget.Account large = budget.share(2).get();
    assertThat(large.tryCharge(120_000)).isTrue();
    assertThat(large.isInTheWay()).isFalse();
    held.forEach(MemoryBudget.Account::close);
    assertThat(Stream.generate(flooded).takeWhile(account -> account.tryCharge(10_000)))
        .hasSize(50);
  }

  @Test
  void theWarmUpCallsNoRoutesRealValidator() {
    try (var gateway =
        new TestGateway(
            "warm-up=1s",
            "routes.a.path=/**",
            "routes.a.validator.urls=" + validator.url("h2c"),
            "routes.b.path=/b",
            "routes.b.methods=HEAD",
            "routes.b.validator.urls=" + validator.url("http"))) {
      assertThat(gateway.get("/healthz").statusCode()).isEqualTo(200);
      assertThat(validator.received()).isZero();
      assertThat(gateway.metric("checkgate_checks_total")).isZero();
    }
  }
}
