package dev.checkgate.route;

import static dev.checkgate.support.TestGateway.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.Http2Wire.Frame;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import io.netty.handler.codec.http2.Http2Error;
import java.io.IOException;
import java.net.ServerSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With a fallback that approves, nothing that may have been a denial becomes an approval. */
class FallbackOnTheWireTest {
  @AutoClose private final ServerSocket listener = Wire.listen();

  FallbackOnTheWireTest() throws IOException {}

  private TestGateway gateway(String scheme, String more) {
    return TestGateway.before(listener, scheme, "fallback.body={}", "fallback.status=200", more);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "HTTP/1.1 403 Forbidden\nContent-Length: 9\n\nno"})
  void aDroppedConnectionIsNotReplaced(String sent) throws Exception {
    try (var gateway = gateway("http", "validator.idempotent=false")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send(sent);
      }
      assertProblem(pending.join(), 502, "validator-broken");
    }
  }

  @Test
  void norIsOneWhoseResendFindsNobodyThoughLaterChecksAre() throws Exception {
    try (var gateway = gateway("http", "validator.idempotent=true")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        listener.close();
      }
      assertProblem(pending.join(), 502, "validator-broken");
      assertThat(gateway.metric("checkgate_resends_total")).isOne();
      await()
          .until(
              () ->
                  gateway
                      .post("{}")
                      .headers()
                      .allValues("checkgate-degraded")
                      .contains("validator-down"));
    }
  }

  @ParameterizedTest
  @CsvSource({"403, 504", "200, 504", "429, 504", "503, 200"})
  void anAnswerThatStallsIsReplacedOnlyIfItIsA5xx(int head, int given) throws Exception {
    try (var gateway = gateway("http", "validator.timeout=1s")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send("HTTP/1.1 " + head + " So\nContent-Length: 9\n\nno");
        assertThat(pending.join().statusCode()).isEqualTo(given);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"refuses the stream", "goes away", "ends short", "stalls"})
  void anHttp2DenialIsNotReplacedWhateverFollowsItsHead(String then) throws Exception {
    try (var gateway =
        gateway("h2c", "validator.timeout=" + (then.equals("stalls") ? "1s" : "60s"))) {
      // Larger than the validator's window, so that the check is still being sent.
      var pending = gateway.postAsync("x".repeat(100_000));
      try (var validator = Http2Wire.accept(listener)) {
        int stream = validator.until(frame -> frame.headers() != null).stream();
        validator.status(stream, 403, "content-length", "9").data(stream, "no");
        switch (then) {
          case "refuses the stream" -> validator.reset(stream, Http2Error.REFUSED_STREAM);
          case "goes away" -> validator.goAway(0);
          case "ends short" -> validator.end(stream, "");
          default -> {}
        }
        assertThat(pending.join().statusCode()).isEqualTo(then.equals("stalls") ? 504 : 502);
        assertThat(gateway.metric("checkgate_resends_total")).isZero();
      }
    }
  }

  @Test
  void aCheckThatEndsEachConnectionWithAnErrorIsNotReplaced() throws Exception {
    try (var gateway = gateway("h2c", "validator.idempotent=false")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Http2Wire.accept(listener)) {
        validator.until(Frame::endsStream);
        listener.close();
        validator.goAway(0, Http2Error.PROTOCOL_ERROR);
        assertProblem(pending.join(), 502, "validator-unreachable");
      }
    }
  }
}
