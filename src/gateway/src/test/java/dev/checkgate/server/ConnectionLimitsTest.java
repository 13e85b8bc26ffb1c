package dev.checkgate.server;

import static io.netty.handler.codec.http2.Http2FrameTypes.GO_AWAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.io.EventLoops;
import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.Wire;
import io.netty.channel.Channel;
import io.netty.channel.DefaultChannelId;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http2.Http2Error;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The traffic port's limits on a connection, made small enough to reach. */
class ConnectionLimitsTest {
  private static final Duration AMPLE = Duration.ofMinutes(1);
  private static final String GET = "GET / HTTP/1.1\nHost: g\n\n";

  @AutoClose private final EventLoops loops = new EventLoops("limited", 1);

  /** Takes two streams on a connection. */
  private TrafficServer server(int connections, Duration idle) {
    var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    return new TrafficServer(
        new TrafficServer.Options(loopback, 1, () -> AMPLE, 8192, idle, null),
        new TrafficServer.Limits(2, connections),
        loops,
        new MemoryBudget(1 << 20),
        (request, response) -> request.getBody().then());
  }

  @Test
  void aResetFloodIsCutOff() throws Exception {
    try (var server = server(1, AMPLE);
        var caller = Http2Wire.to(server.address().getPort())) {
      caller.atOnce(
          () -> {
            // One more than two streams a second for two seconds.
            for (int stream = 1; stream <= 9; stream += 2) {
              caller.open(stream).reset(stream, Http2Error.CANCEL);
            }
          });
      assertThat(caller.until(frame -> frame.type() == GO_AWAY).intAt(4))
          .isEqualTo(Http2Error.ENHANCE_YOUR_CALM.code());
    }
  }

  @Test
  void atTheCapTheLongestIdleConnectionMakesWayAndABusyOneNever() throws Exception {
    var connections = new CallerConnections(3);
    List<EmbeddedChannel> channels =
        Stream.generate(() -> new EmbeddedChannel(DefaultChannelId.newInstance()))
            .limit(6)
            .toList();
    channels.subList(0, 3).forEach(connections::add);
    CallerConnections.useOf(channels.get(0)).begin();
    CallerConnections.useOf(channels.get(1)).begin();
    CallerConnections.useOf(channels.get(1)).end();

    connections.add(channels.get(3));
    channels.forEach(EmbeddedChannel::runPendingTasks);
    assertThat(channels).map(Channel::isOpen).startsWith(true, true, false, true);

    List.of(1, 3).forEach(busy -> CallerConnections.useOf(channels.get(busy)).begin());
    connections.add(channels.get(4));
    channels.forEach(EmbeddedChannel::runPendingTasks);
    assertThat(channels).map(Channel::isOpen).startsWith(true, true, false, true, false);
    assertThat(connections.count()).isEqualTo(3);
  }

  @Test
  void idleConnectionsLockNobodyOut() throws Exception {
    try (var server = server(1, AMPLE);
        var first = Wire.to(server.address().getPort())) {
      await().until(() -> server.connectionCount() == 1);
      try (var second = Wire.to(server.address().getPort())) {
        assertThat(second.send(GET).message()).startsWith("HTTP/1.1 200");
      }
      assertThat(first.untilClosed()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"100, 16", "1000, 436", "10000, 5872", "1000000, 10000"})
  void theCapLeavesDescriptorsForTheValidators(long free, int cap) {
    assertThat(CallerConnections.capFor(2000, free)).isEqualTo(cap);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "POST /check HTTP/1.1\nHo", GET, "PRI * HTTP/2.0\n\nSM\n\n"})
  void aConnectionThatFallsSilentIsClosed(String sent) throws Exception {
    try (var server = server(1, Duration.ofMillis(200));
        var caller = Wire.to(server.address().getPort())) {
      caller.send(sent).awaitEnd();
      await().until(() -> server.connectionCount() == 0);
    }
  }
}
