package dev.checkgate.transport;

import static io.netty.handler.codec.http2.Http2FrameTypes.HEADERS;
import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import io.netty.handler.codec.http2.Http2Error;
import java.io.IOException;
import java.net.ServerSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A validator turns a large check down from its head, and reads no more of it. */
class EarlyAnswerTest {
  private static final String LARGE = "x".repeat(12 << 20);

  @AutoClose private final ServerSocket listener = Wire.listen();

  EarlyAnswerTest() throws IOException {}

  @Test
  void theAnswerIsReadThoughTheWriteFails() throws Exception {
    try (var gateway = TestGateway.before(listener, "http", "max-body=12MB")) {
      for (int i = 0; i < 10; i++) {
        var pending = gateway.postAsync(LARGE);
        try (var validator = Wire.accept(listener)) {
          validator.head();
          validator.send("HTTP/1.1 401 Unauthorized\nContent-Length: 2\n\nno").reset();
        }
        assertThat(pending.join().statusCode()).isEqualTo(401);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void overHttp2ItCostsNoOtherCheckAndTheStreamEnds(boolean validatorResets) throws Exception {
    try (var gateway = TestGateway.before(listener, "h2c");
        var caller = Http2Wire.to(gateway.port())) {
      caller.open(1).end(1, "small");
      try (var validator = Http2Wire.accept(listener)) {
        int small = validator.until(Http2Wire.Frame::endsStream).stream();
        for (int stream = 3; stream < 9; stream += 2) {
          caller.open(stream);
          for (int part = 0; part < 6; part++) {
            caller.data(stream, "x".repeat(16_000));
          }
          caller.end(stream, "");
          int large = validator.until(frame -> frame.type() == HEADERS).stream();
          validator.status(large, 413).end(large, "no");
          if (validatorResets) {
            validator.reset(large, Http2Error.NO_ERROR);
          } else {
            validator.until(frame -> frame.type() == RST_STREAM && frame.stream() == large);
          }
          assertThat(caller.statusOf(stream)).isEqualTo(413);
        }
        validator.status(small, 200).end(small, "");
        assertThat(caller.statusOf(1)).isEqualTo(200);
      }
    }
  }
}
