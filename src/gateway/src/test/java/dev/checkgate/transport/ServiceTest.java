package dev.checkgate.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Health;
import dev.checkgate.io.EventLoops;
import dev.checkgate.support.Calls;
import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import io.netty.util.NetUtil;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.scheduler.Scheduler;

/** One address with another instance behind each connection, as a Kubernetes Service has. */
class ServiceTest {
  @AutoClose private final StubValidator validator = new StubValidator();

  @Test
  void http2CallsAreSpreadOverConnectionsUnderLoad() throws Exception {
    validator.hold();
    Map<Integer, Integer> callsByConnection = new HashMap<>();
    try (var gateway = new TestGateway("validator.urls=" + validator.url("h2c"));
        var caller = Http2Wire.to(gateway.port())) {
      Queue<StubValidator.Received> underWay = new ArrayDeque<>();
      for (int stream = 1; stream < 2000; stream += 2) {
        caller.open(stream).end(stream, "");
        underWay.add(validator.next());
        if (underWay.size() > 100) {
          var oldest = underWay.remove();
          callsByConnection.merge(oldest.remotePort, 1, Integer::sum);
          oldest.echo();
        }
      }
    }
    assertThat(callsByConnection).hasSize(16);
    assertThat(callsByConnection.values()).allMatch(calls -> calls < 100);
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void aConnectionToAFailingInstanceIsReplaced(String scheme) throws Exception {
    var failing = new AtomicInteger();
    validator.behave(
        check -> {
          failing.compareAndSet(0, check.remotePort);
          check.answer(check.remotePort == failing.get() ? 500 : 200, "");
        });
    try (var gateway = new TestGateway("validator.urls=" + validator.url(scheme));
        var caller = Http2Wire.to(gateway.port())) {
      List<Integer> statuses = new ArrayList<>();
      for (int stream = 1; stream < 12; stream += 2) {
        statuses.add(caller.open(stream).end(stream, "").statusOf(stream));
      }
      assertThat(statuses).containsExactly(500, 500, 500, 200, 200, 200);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void withAnIdleTimeoutOfZeroEachCheckHasAConnectionOfItsOwn(String scheme) throws Exception {
    try (var gateway =
            new TestGateway("validator.urls=" + validator.url(scheme), "validator.idle-timeout=0");
        var caller = Http2Wire.to(gateway.port())) {
      for (int stream = 1; stream < 10; stream += 2) {
        assertThat(caller.open(stream).end(stream, "").statusOf(stream)).isEqualTo(200);
      }
      assertThat(validator.connections()).isEqualTo(5);
    }
  }

  @Test
  void aMachineIsReachedAtItsOtherAddressIfTheFirstIsClosed() throws Exception {
    var addresses =
        List.of(
            NetUtil.createInetAddressFromIpAddressString("::1"),
            NetUtil.createInetAddressFromIpAddressString("127.0.0.1"));
    Duration ample = Duration.ofMinutes(1);
    var options = new WebClientTransport.Options(10, ample, ample, ample, 1024, null);
    try (var loops = new EventLoops("gateway", 1)) {
      var url = ValidatorUrl.parse("h2c://under_score:" + validator.port());
      var transport = new WebClientTransport(url, () -> addresses, () -> options, loops);
      Scheduler loop = loops.schedulerOf(loops.group().next());
      Outcome outcome = transport.send(Calls.attempt(Calls.call(loop))).subscribeOn(loop).block();
      assertThat(outcome.health()).isEqualTo(Health.HEALTHY);
    }
  }
}
