package dev.checkgate.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.StubValidator.Received;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import io.netty.handler.codec.http2.Http2Error;
import java.net.http.HttpClient;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Every protocol on the one port, and callers who leave. */
class CallersTest {
  private final StubValidator validator = new StubValidator();
  private final TestGateway gateway = new TestGateway("validator.urls=" + validator.url("h2c"));

  @AfterEach
  void close() {
    gateway.close();
    validator.close();
  }

  @Test
  void servesHttp10() throws Exception {
    try (var caller = Wire.to(gateway.port())) {
      caller.send("POST /check HTTP/1.0\nContent-Length: 2\n\n{}");
      assertThat(caller.untilClosed()).startsWith("HTTP/1.0 200").endsWith("{}");
    }
  }

  @Test
  void servesAChunkedUploadAfterContinueAndThenPipelinedOnes() throws Exception {
    try (var caller = Wire.to(gateway.port())) {
      caller.send(
          "POST /check HTTP/1.1\nHost: g\nExpect: 100-continue\nTransfer-Encoding: chunked\n\n");
      assertThat(caller.message()).startsWith("HTTP/1.1 100");
      assertThat(caller.send("1\n{\n1\n}\n0\n\n").message()).endsWith("{}");
      String head = "POST /check HTTP/1.1\nHost: g\nContent-Length: 3\n\n";
      caller.send(head + "one" + head + "two");
      assertThat(caller.message()).endsWith("one");
      assertThat(caller.message()).endsWith("two");
    }
  }

  @Test
  void aSmallPostUpgradesToH2cAndALargeOneIsServedWithout() throws Exception {
    for (int size : new int[] {8192, UpgradeGate.MAX_BODY + 1}) {
      var request =
          gateway.request("/check").POST(BodyPublishers.ofString("x".repeat(size))).build();
      var answer = HttpClient.newHttpClient().send(request, BodyHandlers.ofString());
      assertThat(answer.body()).hasSize(size);
      assertThat(answer.version())
          .isEqualTo(size == 8192 ? HttpClient.Version.HTTP_2 : HttpClient.Version.HTTP_1_1);
    }
  }

  @Test
  void oneConnectionCarriesAThousandChecksAtOnce() throws Exception {
    validator.hold();
    try (var caller = Http2Wire.to(gateway.port())) {
      for (int i = 0; i < 1000; i++) {
        caller.open(2 * i + 1).end(2 * i + 1, "" + (2 * i + 1));
      }
      List<Received> checks = new ArrayList<>();
      while (checks.size() < 1000) {
        checks.add(validator.next());
      }
      checks.forEach(Received::echo);
      for (int i = 0; i < 1000; i++) {
        var answer = caller.until(Http2Wire.Frame::endsStream);
        assertThat(answer.payload()).asString().isEqualTo("" + answer.stream());
      }
    }
  }

  @Test
  void aCallerWhoHangsUpCancelsTheValidatorCall() throws Exception {
    validator.hold();
    Received check;
    try (var caller = Wire.to(gateway.port())) {
      caller.send("POST /check HTTP/1.1\nHost: g\nContent-Length: 2\n\n{}");
      check = validator.next();
    }
    await().until(check::isCancelled);
    await().until(() -> gateway.metric("checkgate_checks_total", "abandoned") == 1);
  }

  @Test
  void callersWhoGiveUpHurtNobodyElseOnEitherConnection() throws Exception {
    validator.hold();
    try (var caller = Http2Wire.to(gateway.port())) {
      caller.open(1).end(1, "patient");
      Received patient = validator.next();
      // Netty's default drops a connection after 200 resets, and the stub keeps that default.
      for (int stream = 3; stream < 1000; stream += 2) {
        caller.open(stream).end(stream, "hasty");
        validator.next();
        caller.reset(stream, Http2Error.CANCEL);
      }
      patient.echo();
      assertThat(caller.statusOf(1)).isEqualTo(200);
    }
  }

  @Test
  void aBurstOfAnswersKeepsItsFramesWhole() throws Exception {
    try (var caller = Http2Wire.to(gateway.port())) {
      caller
          .openWindow()
          .atOnce(
              () -> {
                for (int stream = 1; stream < 3000; stream += 2) {
                  caller.open(stream, ":path", "/elsewhere").end(stream, "");
                }
              });
      for (int i = 0; i < 1500; i++) {
        assertThat(caller.until(Http2Wire.Frame::endsStream).payload())
            .asString()
            .endsWith("\"not-found\"}");
      }
    }
  }

  @Test
  void aHeadRequestGetsNoBody() throws Exception {
    try (var caller = Http2Wire.to(gateway.port())) {
      assertThat(
              caller
                  .open(1, ":method", "HEAD")
                  .end(1, "")
                  .until(Http2Wire.Frame::endsStream)
                  .payload())
          .asString()
          .doesNotContain("reason");
    }
  }

  @Test
  void anUploadThatBreaksOffReachesNoValidator() throws Exception {
    List<String> seen = new CopyOnWriteArrayList<>();
    validator.behave(
        check -> {
          seen.add(new String(check.body, UTF_8));
          check.echo();
        });
    try (var caller = Wire.to(gateway.port())) {
      caller.send("POST /check HTTP/1.1\nHost: g\nTransfer-Encoding: chunked\n\n2\n{1\nzz\n");
      assertThat(caller.untilClosed()).doesNotContain(" 200 ");
    }
    try (var caller = Wire.to(gateway.port())) {
      caller.send("POST /check HTTP/1.1\nHost: g\nContent-Length: 9\n\n{2");
    }
    try (var caller = Http2Wire.to(gateway.port())) {
      caller.open(1).data(1, "{3").reset(1, Http2Error.NO_ERROR);
      caller.open(3, "content-length", "9").end(3, "{4");
      assertThat(caller.open(5).end(5, "whole").statusOf(5)).isEqualTo(200);
    }
    assertThat(seen).containsExactly("whole");
  }

  @Test
  void headersPastTheLimitAreRefused() {
    assertThat(gateway.post("{}", "x-big", "h".repeat(12 * 1024)).statusCode()).isEqualTo(431);
    String[] many = IntStream.range(0, 200).mapToObj(i -> "x-" + i).toArray(String[]::new);
    TestGateway.assertProblem(gateway.post("{}", many), 400, "bad-request");
  }
}
