package dev.checkgate.config;

import static io.netty.handler.codec.http2.Http2FrameTypes.GO_AWAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.checkgate.io.EventLoops;
import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import dev.checkgate.tls.ThrowawayBundle;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;

class LifecycleTest {
  private static final String HEALTHZ = "GET /healthz HTTP/1.1\nHost: g\n\n";

  @AutoClose private final StubValidator validator = new StubValidator();

  @Test
  void isUnhealthyUntilWarmAndTheWarmUpLeavesNoTrace() throws Exception {
    var properties =
        TestGateway.properties(
            "validator.urls=" + validator.url("http"), "warm-up=200ms", "rate-limit.per-second=1");
    try (var loops = new EventLoops("gateway", 1);
        var gateway = new Gateway(Setup.of(properties, new DefaultSslBundleRegistry()), loops);
        var probe = Wire.to(gateway.address().getPort());
        var scrape = Wire.to(gateway.managementAddress().orElseThrow().getPort())) {
      assertThat(probe.send(HEALTHZ).message()).startsWith("HTTP/1.1 503").endsWith("starting");
      gateway.becomeReady();
      assertThat(probe.send(HEALTHZ).message()).startsWith("HTTP/1.1 200").endsWith("ok");
      assertThat(validator.connections()).isZero();
      assertThat(scrape.send("GET /metrics HTTP/1.1\nHost: g\n\n").message())
          .contains("checkgate_latency_seconds_count 0");
      assertThat(probe.send("POST /check HTTP/1.1\nHost: g\n\n").message())
          .startsWith("HTTP/1.1 200");
    }
  }

  @ParameterizedTest
  @CsvSource({"http, false", "h2c, true", "https, false"})
  void theWarmUpReallyRunsChecksOverEachProtocol(String scheme, boolean tlsForCallers) {
    var properties =
        TestGateway.properties("validator.urls=" + validator.url(scheme), "warm-up=1ms");
    if (tlsForCallers) {
      properties.put("server.ssl.bundle", "ours");
    }
    var bundles = new DefaultSslBundleRegistry("ours", ThrowawayBundle.create());
    try (var loops = new EventLoops("gateway", 2)) {
      assertThat(WarmUp.run(Setup.of(properties, bundles), loops)).isPositive();
    }
  }

  @Test
  void servesOnWhileDrainingAndAsksHttp1CallersToMove() throws Exception {
    try (var loops = new EventLoops("gateway", 1)) {
      var properties =
          TestGateway.properties("validator.urls=" + validator.url("http"), "drain=1h");
      try (var gateway = new Gateway(Setup.of(properties, new DefaultSslBundleRegistry()), loops);
          var caller = Wire.to(gateway.address().getPort())) {
        gateway.becomeReady();
        var draining = new Thread(gateway::drainAndClose);
        draining.setUncaughtExceptionHandler((thread, interrupted) -> {});
        draining.start();
        await().until(() -> caller.send(HEALTHZ).message().endsWith("draining"));
        assertThat(caller.send("POST /check HTTP/1.1\nHost: g\n\n").untilClosed())
            .startsWith("HTTP/1.1 200")
            .contains("connection: close");
        draining.interrupt();
      }
    }
  }

  @Test
  void afterTheDrainEveryAcceptedCheckIsStillAnswered() throws Exception {
    validator.hold();
    try (var gateway = new TestGateway("validator.urls=" + validator.url("http"), "drain=0s");
        var caller = Http2Wire.to(gateway.port())) {
      int port = gateway.port();
      caller.open(1).end(1, "before");
      var before = validator.next();
      var stopped = CompletableFuture.runAsync(gateway::drainAndClose);
      assertThat(caller.until(frame -> frame.type() == GO_AWAY).intAt(0))
          .isEqualTo(Integer.MAX_VALUE);
      assertThatIOException().isThrownBy(() -> Wire.to(port));
      caller.open(3).end(3, "crossed the goodbye");
      validator.next().echo();
      assertThat(caller.statusOf(3)).isEqualTo(200);
      before.echo();
      assertThat(caller.statusOf(1)).isEqualTo(200);
      stopped.join();
    }
  }
}
