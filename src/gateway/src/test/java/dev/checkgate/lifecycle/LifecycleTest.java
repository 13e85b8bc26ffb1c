package dev.checkgate.lifecycle;

import static io.netty.handler.codec.http2.Http2FrameTypes.GO_AWAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import dev.checkgate.tls.ThrowawayBundle;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;

class LifecycleTest {
  private static final String HEALTHZ = "GET /healthz HTTP/1.1\nHost: g\n\n";

  @AutoClose private final StubValidator validator = new StubValidator();
  private final String urls = "validator.urls=" + validator.url("http");

  @Test
  void isUnhealthyUntilWarmAndTheWarmUpLeavesNoTrace() throws Exception {
    try (var gateway = TestGateway.warmingUp(urls, "rate-limit.per-second=1");
        var probe = Wire.to(gateway.port())) {
      assertThat(probe.send(HEALTHZ).message()).startsWith("HTTP/1.1 503").endsWith("starting");
      assertThat(gateway.endWarmUp()).isPositive();
      assertThat(probe.send(HEALTHZ).message()).startsWith("HTTP/1.1 200").endsWith("ok");
      assertThat(validator.connections()).isZero();
      assertThat(gateway.metric("checkgate_latency_seconds_count")).isZero();
      assertThat(gateway.post("{}").statusCode()).isEqualTo(200);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "http, response=envelope",
    "http, path=/elsewhere",
    "http, max-body=1KB",
    "h2c, --server.ssl.bundle=ours",
    "https, validator.idle-timeout=0"
  })
  void theWarmUpReallyRunsChecksUnderTheOperatorsSettings(String scheme, String setting) {
    var bundles = new DefaultSslBundleRegistry("ours", ThrowawayBundle.create());
    try (var gateway =
        new TestGateway(
            bundles, "validator.urls=" + validator.url(scheme), "warm-up=1ms", setting)) {
      assertThat(gateway.endWarmUp()).isPositive();
    }
  }

  @Test
  void servesOnWhileDrainingAndAsksHttp1CallersToMove() throws Exception {
    try (var gateway = new TestGateway(urls, "drain=1h");
        var caller = Wire.to(gateway.port())) {
      gateway.beginDrain();
      await().until(() -> caller.send(HEALTHZ).message().endsWith("draining"));
      assertThat(caller.send("POST /check HTTP/1.1\nHost: g\n\n").untilClosed())
          .startsWith("HTTP/1.1 200")
          .contains("connection: close");
    }
  }

  @Test
  void afterTheDrainEveryAcceptedCheckIsStillAnswered() throws Exception {
    validator.hold();
    try (var gateway = new TestGateway(urls, "drain=0s");
        var caller = Http2Wire.to(gateway.port())) {
      int port = gateway.port();
      caller.open(1).end(1, "before");
      var before = validator.next();
      var stopped = gateway.beginDrain();

      assertThat(caller.until(frame -> frame.type() == GO_AWAY).intAt(0))
          .isEqualTo(Integer.MAX_VALUE);
      assertThatIOException().isThrownBy(() -> Wire.to(port));
      caller.open(3).end(3, "crossed the GOAWAY");
      validator.next().echo();
      assertThat(caller.statusOf(3)).isEqualTo(200);
      before.echo();
      assertThat(caller.statusOf(1)).isEqualTo(200);
      stopped.get();
    }
  }
}
