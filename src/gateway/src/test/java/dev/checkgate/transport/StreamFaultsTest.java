package dev.checkgate.transport;

import static dev.checkgate.support.TestGateway.assertProblem;
import static io.netty.handler.codec.http2.Http2FrameTypes.DATA;
import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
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

/** HTTP/2 validators that turn streams away or reset them, scripted frame by frame. */
class StreamFaultsTest {
  @AutoClose private final ServerSocket listener = Wire.listen();

  StreamFaultsTest() throws IOException {}

  @ParameterizedTest(name = "{0} bytes, idempotent {1}: {2}")
  @CsvSource({"100000, false, 200", "2, false, 502", "2, true, 200"})
  void aRefusedStreamIsResentOnlyIfItWasUnfinishedOrMayBeRepeated(
      int bytes, boolean idempotent, int status) throws Exception {
    try (var gateway = TestGateway.before(listener, "h2c", "validator.idempotent=" + idempotent)) {
      var pending = gateway.postAsync("x".repeat(bytes));
      try (var validator = Http2Wire.accept(listener)) {
        validator.reset(
            validator.until(frame -> frame.type() == DATA).stream(), Http2Error.REFUSED_STREAM);
        if (status == 200) {
          int again = validator.until(frame -> frame.headers() != null).stream();
          validator.status(again, 200).end(again, "ok");
        }
        assertThat(pending.join().statusCode()).isEqualTo(status);
        assertThat(gateway.metric("checkgate_resends_total")).isEqualTo(status == 200 ? 1 : 0);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aValidatorThatTakesNoStreamOpensItsBreaker(boolean byGoAway) throws Exception {
    try (var gateway = TestGateway.before(listener, "h2c", "bulkhead.adaptive=false")) {
      new Thread(() -> turnEveryStreamAway(byGoAway)).start();
      await().until(() -> gateway.post("{}").body().contains("validator-down"));
    }
  }

  private void turnEveryStreamAway(boolean byGoAway) {
    while (!listener.isClosed()) {
      try (var validator = Http2Wire.accept(listener)) {
        int stream = validator.until(Frame::endsStream).stream();
        while (!byGoAway) {
          stream =
              validator.reset(stream, Http2Error.REFUSED_STREAM).until(Frame::endsStream).stream();
        }
        validator.goAway(0);
      } catch (IOException closed) {
        // By the gateway, or at the end of the test.
      }
    }
  }

  @Test
  void onlyTheStreamBeyondAGoAwayIsResent() throws Exception {
    try (var gateway = TestGateway.before(listener, "h2c");
        var caller = Http2Wire.to(gateway.port())) {
      caller.open(1).end(1, "processed");
      try (var first = Http2Wire.accept(listener)) {
        int processed = first.until(Frame::endsStream).stream();
        caller.open(3).end(3, "beyond");
        first.until(Frame::endsStream);
        first.goAway(processed);
        try (var second = Http2Wire.accept(listener)) {
          Frame resent = second.until(Frame::endsStream);
          assertThat(resent.payload()).asString().isEqualTo("beyond");
          second.status(resent.stream(), 200).end(resent.stream(), "");
          assertThat(caller.statusOf(3)).isEqualTo(200);
        }
      }
      assertThat(caller.statusOf(1)).isEqualTo(502);
      assertThat(gateway.metric("checkgate_resends_total")).isEqualTo(1);
    }
  }

  @Test
  void aLargeHeadThatEndsAConnectionCostsNoOtherCheckAndGetsNoFallback() throws Exception {
    try (var gateway =
            TestGateway.before(listener, "h2c", "fallback.body={}", "fallback.status=200");
        var caller = Http2Wire.to(gateway.port())) {
      caller.open(1).end(1, "ordinary");
      try (var validator = Http2Wire.accept(listener)) {
        int ordinary = validator.until(Frame::endsStream).stream();
        caller.open(3, "x-big", "~".repeat(8400)).end(3, "large");
        try (var separate = Http2Wire.accept(listener)) {
          separate.until(Frame::endsStream);
          separate.goAway(0);
        }
        assertThat(caller.statusOf(3)).isEqualTo(502);
        validator.status(ordinary, 201).end(ordinary, "");
        assertThat(caller.statusOf(1)).isEqualTo(201);
      }
    }
  }

  @Test
  void aMalformedAnswerCostsOnlyItsOwnCheck() throws Exception {
    try (var gateway = TestGateway.before(listener, "h2c");
        var caller = Http2Wire.to(gateway.port())) {
      caller.open(1).end(1, "").open(3).end(3, "");
      try (var validator = Http2Wire.accept(listener)) {
        int first = validator.until(Frame::endsStream).stream();
        int second = validator.until(Frame::endsStream).stream();
        validator.status(first, 200, "x-echo", "a\u0001b").end(first, "ok");
        assertThat(caller.statusOf(1)).isEqualTo(502);
        validator.status(second, 200).end(second, "ok");
        assertThat(caller.statusOf(3)).isEqualTo(200);
      }
    }
  }

  @Test
  void aValidatorThatDropsItsConnectionOverAResetGetsNoMore() throws Exception {
    try (var gateway = TestGateway.before(listener, "h2c");
        var caller = Http2Wire.to(gateway.port())) {

      for (int stream = 1; ; stream += 4) {
        int patient = stream + 2;
        caller.open(stream).end(stream, "");
        try (var validator = Http2Wire.accept(listener)) {
          int unwanted = validator.until(Frame::endsStream).stream();
          caller.reset(stream, Http2Error.CANCEL);
          await().until(() -> gateway.metric("checkgate_in_flight") == 0);
          caller.open(patient).end(patient, "");
          Frame next = validator.until(frame -> frame.endsStream() || frame.type() == RST_STREAM);
          if (next.endsStream()) {
            assertThat(stream).as("the first three are reset").isGreaterThan(9);
            validator
                .status(unwanted, 200)
                .end(unwanted, "late")
                .status(next.stream(), 200)
                .end(next.stream(), "");
            assertThat(caller.statusOf(patient)).isEqualTo(200);
            return;
          }
          validator.until(Frame::endsStream);
        }
        assertThat(caller.statusOf(patient)).isEqualTo(502);
        assertThat(stream).isLessThan(40);
        Thread.sleep(250); // Only drops that are some time apart count.
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"INTERNAL_ERROR", "NO_ERROR", "CANCEL"})
  void anyOtherResetIsBroken(Http2Error error) throws Exception {
    try (var gateway = TestGateway.before(listener, "h2c")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Http2Wire.accept(listener)) {
        int stream = validator.until(Frame::endsStream).stream();
        validator.status(stream, 200).data(stream, "{\"valid\":tr").reset(stream, error);
        assertProblem(pending.join(), 502, "validator-broken");
      }
    }
  }
}
