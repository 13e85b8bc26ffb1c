package dev.checkgate.transport;

import static dev.checkgate.support.TestGateway.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.Http2Wire.Frame;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import io.netty.handler.codec.http2.Http2Error;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.SocketException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** Validators that misbehave on the wire, scripted byte by byte. */
class TransportTest {
  private static final String OK = "HTTP/1.1 200 OK\nContent-Length: 2\n\nok";

  @AutoClose private final ServerSocket listener = Wire.listen();

  TransportTest() throws IOException {}

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c", "https"})
  void noConnectionIsUnreachable(String scheme) throws Exception {
    try (var gateway = TestGateway.before(listener, scheme)) {
      listener.close();
      assertProblem(gateway.post("{}"), 502, "validator-unreachable");
    }
  }

  @Test
  void aValidatorThatIsGoneOpensItsBreakerInTwoLogLines() throws Exception {
    var lines = new ListAppender<ILoggingEvent>();
    var logger = (Logger) LoggerFactory.getLogger("dev.checkgate");
    lines.start();
    logger.addAppender(lines);
    try (var gateway = TestGateway.before(listener, "http")) {
      listener.close();
      await().until(() -> gateway.post("{}").body().contains("validator-down"));
    } finally {
      logger.detachAppender(lines);
    }
    assertThat(lines.list)
        .map(ILoggingEvent::getFormattedMessage)
        .satisfiesExactly(
            cause -> assertThat(cause).contains("is unreachable"),
            state -> assertThat(state).contains("breaker is open"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "not http at all\n\n",
        "HTTP/1.1 200 OK\nContent-Le",
        "HTTP/1.1 200 OK\nContent-Length: 500\n\n{\"valid\":tr",
        "HTTP/1.1 200 OK\nContent-Length: many\n\n{}",
        "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n2\n{}\n",
        "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n2\n{}\nzz\n",
        "HTTP/1.1 101 Switching Protocols\nUpgrade: websocket\n\n"
      })
  void aCutOrMalformedAnswerIsBrokenAndNotResent(String answer) throws Exception {
    try (var gateway = TestGateway.before(listener, "http")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send(answer);
      }
      assertProblem(pending.join(), 502, "validator-broken");
      assertThat(gateway.metric("checkgate_resends_total")).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Content-Length: 5000\n\n", "Transfer-Encoding: chunked\n\n1000\n%s"})
  void anAnswerPastTheLimitIsBrokenWithoutWaitingForItsEnd(String rest) throws Exception {
    try (var gateway = TestGateway.before(listener, "http", "max-body=1KB")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send("HTTP/1.1 200 OK\n" + rest.replace("%s", "x".repeat(1025)));
        assertProblem(pending.join(), 502, "validator-broken");
        validator.awaitEnd();
      }
    }
  }

  @Test
  void anAnswerInATransferCodingThatWouldBeLostIsNotPassedOnNorReplaced() throws Exception {
    try (var gateway =
        TestGateway.before(listener, "http", "fallback.body={}", "fallback.status=200")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send("HTTP/1.1 403 Forbidden\nTransfer-Encoding: gzip, chunked\n\n2\nzz\n0\n\n");
        assertProblem(pending.join(), 502, "validator-broken");
      }
    }
  }

  @Test
  void anAnswerThatEndsWithItsConnectionIsWhole() throws Exception {
    try (var gateway = TestGateway.before(listener, "http")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send("HTTP/1.0 200 OK\n\nall of it");
      }
      assertThat(pending.join().body()).isEqualTo("all of it");
    }
  }

  @Test
  void anInterimAnswerIsNeverTakenForTheVerdict() throws Exception {
    try (var gateway = TestGateway.before(listener, "http")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send("HTTP/1.1 103 Early Hints\n\nHTTP/1.1 102 Processing\n\n" + OK);
        assertThat(pending.join().body()).isEqualTo("ok");
      }
    }
    try (var gateway = TestGateway.before(listener, "h2c")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Http2Wire.accept(listener)) {
        int stream = validator.until(Frame::endsStream).stream();
        validator.status(stream, 103).status(stream, 200).end(stream, "ok");
        assertThat(pending.join().body()).isEqualTo("ok");
      }
    }
  }

  @Test
  void theTimeoutCoversAnAnswerThatNeverEndsAndResetsItsConnection() throws Exception {
    try (var gateway = TestGateway.before(listener, "http", "validator.timeout=2s")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send("HTTP/1.1 200 OK\nContent-Length: 9\n\n{");
        assertProblem(pending.join(), 504, "timeout");
        assertThatThrownBy(validator::untilClosed).isInstanceOf(SocketException.class);
      }
    }
  }

  @Test
  void strayBytesAfterAnAnswerEndTheConnectionNotTheNextCheck() throws Exception {
    try (var gateway = TestGateway.before(listener, "http");
        var caller = Wire.to(gateway.port())) {
      for (int i = 0; i < 2; i++) {
        caller.send("POST /check HTTP/1.1\nHost: g\n\n");
        var validator = Wire.accept(listener);
        validator.message();
        validator.send(OK + "stray");
        assertThat(caller.message()).endsWith("ok");
      }
    }
  }

  @Test
  void aCheckWhoseCallerLeftWhileItWaitedForAConnectionIsNeverSent() throws Exception {
    try (var gateway = TestGateway.before(listener, "h2c");
        var caller = Http2Wire.to(gateway.port())) {
      caller.open(1).end(1, "left");
      await().until(() -> gateway.metric("checkgate_in_flight") == 1);
      caller.reset(1, Http2Error.CANCEL);
      await().until(() -> gateway.metric("checkgate_in_flight") == 0);
      caller.open(3).end(3, "stayed");
      try (var validator = Http2Wire.accept(listener)) {
        assertThat(validator.until(Frame::endsStream).payload()).asString().isEqualTo("stayed");
      }
    }
  }

  @Test
  void aConnectionThatNeverSpeaksHttp2IsGivenUp() throws Exception {
    try (var gateway = TestGateway.before(listener, "h2c", "validator.timeout=100ms")) {
      assertProblem(gateway.post("{}"), 504, "timeout");
      try (var silent = Wire.accept(listener)) {
        assertThat(silent.untilClosed()).startsWith("PRI * HTTP/2.0");
      }
    }
  }
}
