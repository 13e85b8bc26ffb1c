package dev.checkgate.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.Http2Wire.Frame;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.StubValidator.Received;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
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
            new TestGateway(
                "validator.urls=" + validator.url("h2c"),
                "fallback.body={}",
                "fallback.status=200")) {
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

  @Test
  void aBurstAtAValidatorThatEndsEachConnectionAfterOneStream() throws Exception {
    try (var listener = Wire.listen();
        var gateway = new TestGateway("validator.urls=h2c://127.0.0.1:" + listener.getLocalPort());
        var caller = Http2Wire.to(gateway.port())) {
      send(caller, 1, 20);
      await().until(() -> gateway.metric("checkgate_in_flight") == 20);
      for (int i = 0; i < 20; i++) {
        try (var validator = Http2Wire.accept(listener)) {
          Frame check = validator.until(Frame::endsStream);
          echo(validator.goAway(check.stream()), check);
          assertEchoed(caller, 1);
        }
      }
      assertThat(gateway.metric("checkgate_resends_total")).isLessThan(2 * 20);
    }
  }

  @Test
  void oneEarlyGoAwayDoesNotShortenConnections() throws Exception {
    try (var listener = Wire.listen();
        var gateway = new TestGateway("validator.urls=h2c://127.0.0.1:" + listener.getLocalPort());
        var caller = Http2Wire.to(gateway.port())) {
      send(caller, 1, 2);
      try (var restarting = Http2Wire.accept(listener)) {
        Frame first = restarting.until(Frame::endsStream);
        restarting.until(Frame::endsStream);
        echo(restarting.goAway(first.stream()), first);
        assertEchoed(caller, 1);
      }
      try (var lasting = Http2Wire.accept(listener)) {
        for (int stream = 5; stream < 25; stream += 2) {
          echo(lasting, lasting.until(Frame::endsStream));
          assertEchoed(caller, 1);
          send(caller, stream, 1);
        }
      }
    }
  }

  private static void echo(Http2Wire validator, Frame check) throws IOException {
    validator.status(check.stream(), 200).end(check.stream(), new String(check.payload(), UTF_8));
  }

  private static void send(Http2Wire caller, int first, int count) throws IOException {
    for (int stream = first; stream < first + 2 * count; stream += 2) {
      caller.open(stream).end(stream, "" + stream);
    }
  }

  private static void assertEchoed(Http2Wire caller, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      var answer = caller.until(Frame::endsStream);
      assertThat(answer.payload()).asString().isEqualTo("" + answer.stream());
    }
  }
}
