package dev.checkgate.validator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.StubValidator.Received;
import dev.checkgate.support.TestGateway;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Well-behaved validators with limits of their own cost no checks. */
class RecyclingTest {
  @Test
  void aStreamLimitOpensMoreConnections() throws Exception {
    try (var validator =
            new StubValidator(server -> server.http2Settings(spec -> spec.maxConcurrentStreams(10)))
                .hold();
        var gateway = new TestGateway("validator.urls=" + validator.url("h2c"));
        var caller = Http2Wire.to(gateway.port())) {
      send(caller, 1, 200);
      List<Received> checks = new ArrayList<>();
      while (checks.size() < 200) {
        checks.add(validator.next());
      }
      checks.forEach(Received::echo);
      assertEchoed(caller, 200);
      assertThat(validator.connections()).isBetween(20, 25);
    }
  }

  @Test
  void headersBeyondTheValidatorsLimitAreTheCallersMistake() {
    try (var validator =
            new StubValidator(
                server -> server.http2Settings(spec -> spec.maxHeaderListSize(2048)));
        var gateway =
            new TestGateway("validator.urls=" + validator.url("h2c"), "fallback.body={}")) {
      TestGateway.assertProblem(gateway.post("{}", "x-big", "h".repeat(4096)), 400, "bad-request");
      assertThat(gateway.post("ordinary").body()).isEqualTo("ordinary");
    }
  }

  @Test
  void anHttp1ValidatorThatClosesAfterAFewRequests() throws Exception {
    try (var validator = new StubValidator(server -> server.maxKeepAliveRequests(3));
        var gateway = new TestGateway("validator.urls=" + validator.url("http"));
        var caller = Http2Wire.to(gateway.port())) {
      for (int round = 0; round < 15; round++) {
        send(caller, 1 + 40 * round, 20);
        assertEchoed(caller, 20);
      }
      assertThat(validator.received()).isEqualTo(300);
    }
  }

  private static void send(Http2Wire caller, int first, int count) throws IOException {
    for (int stream = first; stream < first + 2 * count; stream += 2) {
      caller.open(stream).end(stream, "" + stream);
    }
  }

  private static void assertEchoed(Http2Wire caller, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      var answer = caller.until(Http2Wire.Frame::endsStream);
      assertThat(answer.payload()).asString().isEqualTo("" + answer.stream());
    }
  }
}
