package dev.checkgate.server;

import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests that are unusual or hostile cost only their own caller. */
class OddRequestsTest {
  private static final String POST = "POST /check HTTP/1.1\nHost: g\n";
  private static final String CHECK = POST + "Content-Length: 2\n\n{}";

  @AutoClose private final StubValidator validator = new StubValidator();

  private TestGateway gateway(String... more) {
    return new TestGateway(
        Stream.concat(Stream.of("validator.urls=" + validator.url("http")), Stream.of(more))
            .toArray(String[]::new));
  }

  @ParameterizedTest
  @CsvSource({
    "x-note, a\u0001b",
    "x-note, a\u007fb",
    "x-note, 'a\0b'",
    "x-note, 'a\r\nb: c'",
    "x-request-id, a\u0001b",
    "x note, a",
    "X-Note, a",
    "connection, close",
    "te, gzip",
    ":path, /check?a\u0001b c",
    ":authority, a\u0001b",
    ":method, PO ST",
    ":colour, red",
    "content-length, many",
    "content-length, 1"
  })
  void aMalformedHttp2HeaderLeavesTheConnectionToTheOthers(String name, String value)
      throws Exception {
    validator.hold();
    try (var gateway = gateway();
        var caller = Http2Wire.to(gateway.port())) {
      caller.open(1).end(1, "before");
      var before = validator.next();
      validator.behave(check -> check.answer(check.headers.contains("b") ? 500 : 200, check.body));
      caller.atOnce(() -> caller.open(3, name, value).data(3, "{").end(3, "}"));
      caller.until(
          frame -> frame.stream() == 3 && (frame.endsStream() || frame.type() == RST_STREAM));
      assertThat(caller.open(5).end(5, "after").statusOf(5)).isEqualTo(200);
      before.echo();
      assertThat(caller.statusOf(1)).isEqualTo(200);
      assertThat(gateway.metric("checkgate_checks_total", "validator-error")).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"X-Note: a\u0001b\n", "Transfer-Encoding : chunked\n", "X Note: a\n"})
  void aMalformedHttp1HeaderIsRefused(String line) throws Exception {
    try (var gateway = gateway();
        var caller = Wire.to(gateway.port())) {
      assertThat(caller.send(POST + line + "\n").awaitEnd()).contains(" 400 ");
      assertThat(validator.received()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        POST,
        "GET /healthz HTTP/1.1\nHost: g\n\n" + POST,
        POST + "Transfer-Encoding: chunked\n\n0\n"
      })
  void tooManyLinesEndTheConnection(String start) throws Exception {
    try (var gateway = gateway("upload-timeout=2s");
        var caller = Wire.to(gateway.port())) {
      assertThat(caller.send(start + "a:b\n".repeat(2000)).awaitEnd())
          .contains(start.startsWith("GET") ? "ok" : " 400 ");
      assertThat(validator.received()).isZero();
    }
  }

  @Test
  void anUnfinishedHeadCountsAgainstTheBudgetUntilItsCallerLeaves() throws Exception {
    try (var gateway = gateway();
        var caller = Wire.to(gateway.port())) {
      caller.send(POST + "a:b\n".repeat(100));
      await().until(() -> gateway.metric("checkgate_body_held_bytes") > 100 * 128);
    }
  }

  @Test
  void anUnfinishedHeadHasTheUploadTimeout() throws Exception {
    try (var gateway = gateway("upload-timeout=100ms");
        var caller = Wire.to(gateway.port())) {
      assertThat(caller.send(POST).awaitEnd()).doesNotContain(" 200 ");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {13_000, 20_000, 32_000})
  void anOversizedHttp2HeadLeavesTheConnectionToTheOthers(int bytes) throws Exception {
    try (var gateway = gateway();
        var caller = Http2Wire.to(gateway.port())) {
      assertThat(caller.open(1, "x-big", "~".repeat(bytes)).end(1, "").statusOf(1)).isEqualTo(431);
      assertThat(caller.open(3).end(3, "").statusOf(3)).isEqualTo(200);
    }
  }

  @Test
  void aWholeRequestIsAnsweredWhateverFollowsIt() throws Exception {
    String upgrade =
        "GET /healthz HTTP/1.1\nHost: g\nConnection: Upgrade, HTTP2-Settings\nUpgrade: h2c\nHTTP2-Settings: \n\n";
    try (var gateway = gateway();
        var cutOff = Wire.to(gateway.port());
        var upgrading = Wire.to(gateway.port())) {
      assertThat(cutOff.send(CHECK + POST).halfClose().awaitEnd()).startsWith("HTTP/1.1 200");
      assertThat(upgrading.send(CHECK + upgrade).message()).endsWith("{}");
      assertThat(upgrading.message()).endsWith("ok");
    }
  }

  @Test
  void aLargerHeaderLimitIsHonoured() {
    try (var gateway = gateway("--server.max-http-request-header-size=40KB")) {
      assertThat(gateway.post("{}", "Authorization", "t".repeat(30_000)).statusCode())
          .isEqualTo(200);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5, 50, 1500})
  void aCallerWhoHalfClosesGetsTheAnswer(int millisLater) throws Exception {
    validator.hold();
    try (var gateway = gateway();
        var caller = Wire.to(gateway.port())) {
      caller.send(CHECK).halfClose();
      var check = validator.next();
      Thread.sleep(millisLater); // However much of the status line has been sent ahead by then.
      check.echo();
      assertThat(caller.untilClosed()).startsWith("HTTP/1.1 200 OK\r\n").endsWith("{}");
    }
  }

  @Test
  void soDoesOneWhoPipelinesOrProbes() throws Exception {
    try (var gateway = gateway();
        var caller = Wire.to(gateway.port());
        var idle = Wire.to(gateway.port())) {
      caller.send(CHECK + "HEAD /healthz HTTP/1.1\nHost: g\n\n" + CHECK).halfClose();
      assertThat(caller.untilClosed().split("HTTP/1.1 200 OK", -1))
          .hasSize(4)
          .noneMatch(part -> part.endsWith("ok"));
      idle.send(CHECK).message();
      assertThat(idle.halfClose().untilClosed()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip, chunked", "gzip\nTransfer-Encoding: chunked"})
  void aTransferCodingThatWouldBeLostIsRefused(String codings) throws Exception {
    try (var gateway = gateway();
        var caller = Wire.to(gateway.port())) {
      caller.send(POST + "Transfer-Encoding: " + codings + "\n\n2\nzz\n0\n\n");
      assertThat(caller.message()).startsWith("HTTP/1.1 400").contains("transfer coding");
      assertThat(validator.received()).isZero();
    }
  }
}
