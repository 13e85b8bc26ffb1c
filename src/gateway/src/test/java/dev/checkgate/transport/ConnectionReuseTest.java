package dev.checkgate.transport;

import static dev.checkgate.support.Calls.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.checkgate.check.Outcome;
import dev.checkgate.io.EventLoops;
import dev.checkgate.support.Calls;
import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** When the gateway stops using a connection to a validator. */
class ConnectionReuseTest {
  private static final String OK = "HTTP/1.1 200 OK\nContent-Length: 2\n\nok";
  private static final String KEPT =
      "HTTP/1.1 200 OK\nConnection: keep-alive\nKeep-Alive: timeout=600, max=9\nContent-Length: 0\n\n";

  @AutoClose private final ServerSocket listener = Wire.listen();

  ConnectionReuseTest() throws IOException {}

  @Test
  void anIdleConnectionIsDroppedUnlessKeepAliveAllowsIt() throws Exception {
    try (var gateway = TestGateway.before(listener, "http", "validator.idle-timeout=1ms");
        var caller = Wire.to(gateway.port())) {
      String post = "POST /check HTTP/1.1\nHost: g\nContent-Length: 0\n\n";
      caller.send(post);
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send(KEPT);
        caller.message();
        Thread.sleep(20);
        caller.send(post);
        validator.message();
        validator.send(OK);
        assertThat(caller.message()).endsWith("ok");
        assertThat(validator.awaitEnd()).isEmpty();
      }
    }
  }

  @Test
  void oneDeadConnectionDiscreditsTheOthersThatLayIdle() throws Exception {
    try (var gateway = TestGateway.before(listener, "http", "validator.idle-timeout=1ms");
        var caller = Http2Wire.to(gateway.port())) {
      caller.open(1).end(1, "");
      try (var older = Wire.accept(listener)) {
        older.message();
        caller.open(3).end(3, "");
        try (var newer = Wire.accept(listener)) {
          newer.message();
          older.send(KEPT);
          caller.statusOf(1);
          Thread.sleep(20); // A much quicker answer would make its connection rest.
          newer.send(KEPT);
          caller.statusOf(3);
          caller.open(5).end(5, "");
          newer.message();
          newer.reset();
        }
        assertThat(caller.statusOf(5)).isEqualTo(502);
        assertThat(older.awaitEnd()).isEmpty();
      }
    }
  }

  @Test
  void aKeepAliveThatAProxyOnlyPassedOnAllowsNothing() throws Exception {
    try (var gateway = TestGateway.before(listener, "http", "validator.idle-timeout=1ms");
        var caller = Http2Wire.to(gateway.port())) {
      caller.open(1).end(1, "");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send(KEPT.replace("Connection: keep-alive\n", ""));
        assertThat(caller.statusOf(1)).isEqualTo(200);
        Thread.sleep(20);
        caller.open(3).end(3, "");
        assertThat(validator.awaitEnd()).isEmpty();
      }
    }
  }

  @Test
  void aConnectionThatTheValidatorAsksToCloseIsResetToFreeItsPort() throws Exception {
    try (var gateway = TestGateway.before(listener, "http")) {
      var pending = gateway.postAsync("{}");
      try (var validator = Wire.accept(listener)) {
        validator.message();
        validator.send("HTTP/1.1 200 OK\nConnection: close\nContent-Length: 2\n\nok");
        assertThat(pending.join().body()).isEqualTo("ok");
        assertThatThrownBy(validator::untilClosed).isInstanceOf(SocketException.class);
      }
    }
  }

  @Test
  void anIdleHttp2ConnectionIsDroppedToo() throws Exception {
    try (var validator = new StubValidator();
        var gateway =
            new TestGateway(
                "validator.urls=" + validator.url("h2c"), "validator.idle-timeout=1ms");
        var caller = Http2Wire.to(gateway.port())) {
      assertThat(caller.open(1).end(1, "").statusOf(1)).isEqualTo(200);
      Thread.sleep(20);
      assertThat(caller.open(3).end(3, "").statusOf(3)).isEqualTo(200);
      assertThat(validator.connections()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void aConnectionInUseStillEndsAndCostsNoCheck(String scheme) {
    Duration ample = Duration.ofMinutes(1);
    var options =
        new WebClientTransport.Options(10, ample, ample, Duration.ofMillis(50), 1024, null);
    try (var validator = new StubValidator();
        var loops = new EventLoops("gateway", 1)) {
      var transport =
          new WebClientTransport(
              ValidatorUrl.parse(validator.url(scheme)),
              () -> List.of(InetAddress.getLoopbackAddress()),
              () -> options,
              loops);
      Scheduler loop = loops.schedulerOf(loops.group().next());
      await()
          .until(
              () -> {
                Outcome outcome =
                    Mono.defer(() -> transport.send(Calls.attempt(call(loop))))
                        .subscribeOn(loop)
                        .block();
                assertThat(outcome).isInstanceOf(Outcome.Answered.class);
                return validator.connections() >= 3;
              });
    }
  }
}
