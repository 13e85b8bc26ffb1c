package dev.checkgate.server;

import static dev.checkgate.support.TestGateway.HTTP1;
import static dev.checkgate.support.TestGateway.assertProblem;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"http", "h2c"})
class PassthroughTest {
  private final StubValidator validator = new StubValidator();
  private final TestGateway gateway;

  PassthroughTest(String scheme) {
    gateway = new TestGateway("validator.urls=" + validator.url(scheme));
  }

  @AfterEach
  void close() {
    gateway.close();
    validator.close();
  }

  @Test
  void anyBytesCrossUnchangedBothWays() throws Exception {
    var random = new Random(1);
    for (int size : new int[] {0, 1, 8192, 16385, 70_000, 1 << 20}) {
      byte[] body = new byte[size];
      random.nextBytes(body);
      var request = gateway.request("/check").POST(BodyPublishers.ofByteArray(body)).build();
      assertThat(HTTP1.send(request, BodyHandlers.ofByteArray()).body()).isEqualTo(body);
    }
  }

  @Test
  void everyStatusComesBackWithItsHeadersAndIsNotFollowedOrUnzipped() {
    for (int status : new int[] {200, 201, 204, 304, 307, 401, 422, 429, 500, 503, 599}) {
      String body = status == 204 || status == 304 ? "" : "not really gzip";
      validator.behave(
          check ->
              check.answer(
                  status,
                  body,
                  "location",
                  "/elsewhere",
                  "content-encoding",
                  "gzip",
                  "set-cookie",
                  "a=1",
                  "set-cookie",
                  "b=2"));
      var answer = gateway.post("{}");
      assertThat(answer.statusCode()).isEqualTo(status);
      assertThat(answer.body()).isEqualTo(body);
      assertThat(answer.headers().firstValue("location")).hasValue("/elsewhere");
      assertThat(answer.headers().allValues("set-cookie")).containsExactly("a=1", "b=2");
      assertThat(answer.headers().map().keySet())
          .noneMatch(name -> name.startsWith("x-http2") || name.equals("proxy-status"));
    }
    assertThat(validator.received()).isEqualTo(11);
  }

  @Test
  void endToEndHeadersCrossAndHopByHopOnesDoNot() throws Exception {
    validator.hold();
    try (var caller = Wire.to(gateway.port())) {
      caller.send(
          """
          POST /check?tenant=a%2Fb&q=%7Bx%7D+1 HTTP/1.1
          Host: public.example
          Authorization: Bearer k
          Proxy-Authorization: p
          Connection: keep-alive, X-Hop
          X-Hop: 1
          X-Twice: 1
          X-Twice: 2
          X-Forwarded-For: 192.0.2.1
          Via: 1.1 edge
          X-Request-Id: r-7
          Content-Length: 2

          {}""");
      var check = validator.next();
      assertThat(check.uri).isEqualTo("/validate?tenant=a%2Fb&q=%7Bx%7D+1");
      assertThat(check.headers.get("host")).isEqualTo("127.0.0.1:" + validator.port());
      assertThat(check.headers.get("authorization")).isEqualTo("Bearer k");
      assertThat(check.headers.getAll("x-twice")).containsExactly("1", "2");
      assertThat(check.headers.get("x-forwarded-for")).isEqualTo("192.0.2.1, 127.0.0.1");
      assertThat(check.headers.get("x-forwarded-host")).isEqualTo("public.example");
      assertThat(check.headers.get("x-forwarded-proto")).isEqualTo("http");
      assertThat(check.headers.get("via")).isEqualTo("1.1 edge, 1.1 checkgate");
      assertThat(check.headers.get("x-request-id")).isEqualTo("r-7");
      assertThat(check.headers.getInt("x-timeout-ms")).isBetween(1, 60_000);
      for (String absent :
          new String[] {
            "proxy-authorization", "x-hop", "accept", "user-agent", "accept-encoding"
          }) {
        assertThat(check.headers.contains(absent)).as(absent).isFalse();
      }
      check.echo();
      assertThat(caller.message())
          .contains("x-request-id: r-7")
          .containsPattern("server-timing: queue;dur=\\d+\\.\\d, validator;dur=\\d+\\.\\d");
    }
  }

  @Test
  void aProxysOwnForwardedProtoIsKept() {
    validator.behave(
        check -> check.answer(200, check.headers.getAll("x-forwarded-proto").toString()));
    assertThat(gateway.post("{}", "X-Forwarded-Proto", "https").body()).isEqualTo("[https]");
  }

  @Test
  void headerValuesKeepEveryByteButTrailingSpace() throws Exception {
    validator.hold();
    String value = new String("Иван é".getBytes(UTF_8), ISO_8859_1);
    try (var caller = Http2Wire.to(gateway.port())) {
      caller.open(1, "x-user", value, "x-spaced", "a \t").end(1, "");
      var check = validator.next();
      assertThat(check.headers.get("x-user")).isEqualTo(value);
      assertThat(check.headers.get("x-spaced")).isEqualTo("a");
      check.echo();
    }
  }

  @Test
  void anAnswerWithOversizedHeadersIsTooLargeAndNotBroken() {
    validator.behave(check -> check.answer(403, "", "x-echo", "~".repeat(50_000)));
    assertThat(TestGateway.json(gateway.post("{}")).get("cause").asString())
        .isEqualTo("unusable-answer");
  }

  @Test
  void cookiesWithLooseSpacingCross() {
    validator.behave(check -> check.answer(200, check.headers.get("cookie").replace(" ", "")));
    assertThat(gateway.post("{}", "Cookie", "a=1;  b=2 ;c=3").body()).isEqualTo("a=1;b=2;c=3");
  }

  @Test
  void aGeneratedRequestIdGoesBothWays() throws Exception {
    validator.hold();
    var answer = gateway.postAsync("{}");
    var check = validator.next();
    check.echo();
    assertThat(answer.join().headers().firstValue("x-request-id").orElseThrow())
        .hasSize(36)
        .isEqualTo(check.headers.get("x-request-id"));
  }

  @Test
  void bareCharactersInAQueryAreEncodedNotRefused() throws Exception {
    validator.behave(check -> check.answer(200, check.uri));
    try (var caller = Wire.to(gateway.port())) {
      caller.send("POST /check?q={a|b}&f[x]=5%&ok=%20 HTTP/1.1\nHost: g\nContent-Length: 0\n\n");
      assertThat(caller.message()).endsWith("/validate?q=%7Ba%7Cb%7D&f[x]=5%25&ok=%20");
    }
  }

  @Test
  void aCallersMistakeReachesNoValidator() {
    var wrongMethod = gateway.get("/check");
    assertProblem(wrongMethod, 405, "method-not-allowed");
    assertThat(wrongMethod.headers().firstValue("allow")).hasValue("POST");
    assertProblem(gateway.get("/metrics"), 404, "not-found");
    assertProblem(gateway.post("{}", "X-Timeout-Ms", "soon"), 400, "bad-request");
    assertProblem(gateway.post("{}", "X-Timeout-Ms", "0"), 504, "timeout");
    assertThat(validator.received()).isZero();
  }

  @Test
  void everyDeadlineHeaderThatIsPassedOnSaysWhatIsLeft() {
    validator.behave(
        check ->
            check.answer(
                200,
                Stream.of("x-timeout-ms", "x-envoy-expected-rq-timeout-ms", "grpc-timeout")
                    .map(check.headers::get)
                    .toList()
                    .toString()));
    assertThat(
            gateway
                .post("{}", "x-envoy-expected-rq-timeout-ms", "90000", "grpc-timeout", "2M")
                .body())
        .matches("\\[(\\d{5}), \\1, \\1m]")
        .doesNotContain("90000");
    assertThat(gateway.post("{}").body()).endsWith(", null, null]");
    assertThat(gateway.post("{}", "grpc-timeout", "20S").body())
        .matches("\\[1\\d{4}, null, 1\\d{4}m]");
  }

  @Test
  void theShortestDeadlineHeaderWinsAndNoneLengthensTheBudget() {
    validator.behave(check -> check.answer(200, check.headers.get("x-timeout-ms")));
    assertThat(told("X-Timeout-Ms", "40000", "x-envoy-expected-rq-timeout-ms", "30000"))
        .isBetween(1, 29_990);
    assertThat(told("X-Timeout-Ms", "20000.5")).isBetween(1, 19_990);
    assertThat(told("X-Timeout-Ms", "9".repeat(30))).isBetween(30_000, 60_000);
    assertThat(told("x-envoy-expected-rq-timeout-ms", "0")).isBetween(30_000, 60_000);
  }

  private int told(String... headers) {
    return Integer.parseInt(gateway.post("{}", headers).body());
  }
}
