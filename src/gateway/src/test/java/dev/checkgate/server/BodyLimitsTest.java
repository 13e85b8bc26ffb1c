package dev.checkgate.server;

import static dev.checkgate.support.TestGateway.assertProblem;
import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BodyLimitsTest {
  private static final String POST = "POST /check HTTP/1.1\nHost: g\n";

  @AutoClose private final StubValidator validator = new StubValidator();

  private TestGateway gateway(String setting) {
    return new TestGateway(
        "validator.urls=" + validator.url("http"),
        "fallback.body={}",
        "fallback.status=200",
        setting);
  }

  @Test
  void anAnnouncedExcessIsRefusedBeforeItIsSent() throws Exception {
    try (var gateway = gateway("max-body=1KB");
        var http1 = Wire.to(gateway.port());
        var http2 = Http2Wire.to(gateway.port())) {
      http1.send(POST + "Expect: 100-continue\nContent-Length: 10000000000\n\n");
      assertThat(http1.untilClosed()).startsWith("HTTP/1.1 413").contains("over 1024 bytes");
      assertThat(http2.open(1, "content-length", "1025").statusOf(1)).isEqualTo(413);
      assertThat(http2.until(frame -> frame.type() == RST_STREAM).intAt(0)).as("NO_ERROR").isZero();
      assertThat(http2.open(3).end(3, "x".repeat(1024)).statusOf(3)).isEqualTo(200);
    }
  }

  @Test
  void anExcessWithoutALengthIsRefusedAsItArrives() throws Exception {
    try (var gateway = gateway("max-body=1KB");
        var http1 = Wire.to(gateway.port());
        var http2 = Http2Wire.to(gateway.port())) {
      http1.send(POST + "Transfer-Encoding: chunked\n\n401\n" + "x".repeat(1025));
      assertThat(http1.message()).startsWith("HTTP/1.1 413");
      assertThat(http2.open(1).data(1, "x".repeat(1025)).statusOf(1)).isEqualTo(413);
      assertThat(validator.received()).isZero();
    }
  }

  @Test
  void aCallerWhoSendsEverythingFirstStillGetsTheRefusal() {
    try (var gateway = gateway("max-body=1KB")) {
      assertProblem(gateway.post("x".repeat(3 << 20)), 413, "body-too-large");
    }
  }

  @Test
  void aStalledUploadTimesOut() throws Exception {
    try (var gateway = gateway("upload-timeout=400ms");
        var http1 = Wire.to(gateway.port());
        var upgrading = Wire.to(gateway.port());
        var http2 = Http2Wire.to(gateway.port())) {
      http1.send(POST + "Content-Length: 9\n\n{");
      upgrading.send(
          POST
              + "Connection: Upgrade, HTTP2-CheckgateProperties\nUpgrade: h2c\nHTTP2-CheckgateProperties: \nContent-Length: 9\n\n{");
      assertThat(http2.open(1).data(1, "{").statusOf(1)).isEqualTo(408);
      assertThat(http1.message()).startsWith("HTTP/1.1 408").contains("upload-timeout");
      assertThat(upgrading.untilClosed()).isEmpty();
    }
  }

  @Test
  void aCallerWhoNeverReadsTheAnswerLosesIt() throws Exception {
    validator.behave(check -> check.answer(200, new byte[200_000]));
    try (var gateway = gateway("upload-timeout=1s");
        var caller = Http2Wire.to(gateway.port())) {
      // The default window of 64 KB is never reopened.
      caller.open(1).end(1, "{}");
      assertThat(caller.until(frame -> frame.type() == RST_STREAM).stream()).isEqualTo(1);
    }
  }

  @Test
  void manyShortHeadersCountForTheHeapTheyTake() throws Exception {
    try (var gateway = gateway("max-body=1KB");
        var caller = Wire.to(gateway.port())) {
      caller.send(POST + "a: b\n".repeat(120) + "Content-Length: 9\n\n{");
      await().until(() -> gateway.metric("checkgate_body_held_bytes") > 4096 + 120 * 128);
    }
  }

  @Test
  void stalledLargeUploadsGiveWayToOrdinaryChecks() throws Exception {
    List<Wire> stalled = new ArrayList<>();
    try (var gateway = gateway("max-body=8MB")) {
      double budget = gateway.metric("checkgate_body_budget_bytes");
      byte[] almostAll = new byte[(8 << 20) - 1];
      while (stalled.size() * (double) almostAll.length < 1.2 * budget) {
        stalled.add(Wire.to(gateway.port()));
        try {
          stalled
              .get(stalled.size() - 1)
              .send(POST + "Content-Length: 8388608\n\n")
              .send(almostAll);
        } catch (IOException turnedAway) {
          // Refused and closed while still sending.
        }
        assertThat(gateway.post("x".repeat(8192)).body()).hasSize(8192);
        assertThat(gateway.metric("checkgate_body_held_bytes")).isLessThan(0.8 * budget);
      }
      await().until(() -> gateway.metric("checkgate_body_held_bytes") <= budget / 2);
      assertThat(gateway.metric("checkgate_checks_total", "refused", "overloaded")).isPositive();
      assertThat(gateway.metric("checkgate_checks_total", "degraded")).isZero();
      for (Wire caller : stalled) {
        caller.close();
      }
    }
  }
}
