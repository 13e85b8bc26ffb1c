package dev.checkgate.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Checker;
import dev.checkgate.check.FixedHeaders;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.core.Health;
import dev.checkgate.io.EventLoops;
import dev.checkgate.route.Classifier;
import dev.checkgate.route.Methods;
import dev.checkgate.route.Route;
import dev.checkgate.route.RoutePath;
import dev.checkgate.route.RouteTable;
import dev.checkgate.support.Calls;
import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.Wire;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http2.Http2Error;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Exchanges that end in an unplanned way. None may be a 200, or be reported twice. */
class FailedExchangeTest {
  private static final Duration AMPLE = Duration.ofMinutes(1);

  private final MemoryBudget budget = new MemoryBudget(1 << 20);
  private final List<String> reports = new CopyOnWriteArrayList<>();
  @AutoClose private final EventLoops loops = new EventLoops("gateway", 1);
  private CheckHandler handler;

  private TrafficServer server(Checker stages, CheckListener listener) {
    var route =
        new Route(
            "r",
            RoutePath.parse("/check"),
            Methods.ANY,
            AMPLE,
            AMPLE,
            1024,
            budget::open,
            new Classifier(null, Map.of(), Map.of(), null),
            FixedHeaders.NONE,
            stages);
    var table = new RouteTable(List.of(route));
    CheckListener recorder =
        (call, outcome) -> reports.add(outcome == null ? "abandoned" : "ended");
    handler =
        new CheckHandler(
            () -> table, () -> AMPLE, loops, budget, List.of(listener, recorder), new Readiness());
    var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    return new TrafficServer(
        new TrafficServer.Options(loopback, 1, () -> AMPLE, 8192, AMPLE, null),
        loops,
        budget,
        handler);
  }

  private void assertStatus(int status, Checker stages, CheckListener listener) throws IOException {
    try (var server = server(stages, listener);
        var http1 = Wire.to(server.address().getPort());
        var http2 = Http2Wire.to(server.address().getPort())) {
      assertThat(http1.send("GET /check HTTP/1.1\nHost: g\n\n").head())
          .startsWith("HTTP/1.1 " + status);
      assertThat(http2.open(1).end(1, "").statusOf(1)).isEqualTo(status);
      await().until(() -> handler.openExchanges() == 0 && budget.held() == 0);
      assertThat(reports).containsExactly("ended", "ended");
    }
  }

  @Test
  void stagesThatGiveNoOutcomeAreA500() throws IOException {
    assertStatus(500, call -> Mono.empty(), (call, outcome) -> {});
  }

  @Test
  void anAnswerThatCannotBeWrittenIsA500() throws IOException {
    var unwritable = new Response(200, new DefaultHttpHeaders(), null);
    Outcome answer = new Outcome.Answered(unwritable, Health.HEALTHY, Outcome.Source.VALIDATOR);
    assertStatus(500, call -> Mono.just(answer), (call, outcome) -> {});
  }

  @Test
  void aListenerThatThrowsChangesNeitherTheAnswerNorTheOtherReports() throws IOException {
    assertStatus(
        403,
        call -> Mono.just(Calls.status(403)),
        (call, outcome) -> {
          throw new IllegalStateException("on purpose");
        });
  }

  @Test
  void anAnswerJustAfterItsCallerLeftIsDropped() throws IOException {
    Sinks.One<Outcome> answer = Sinks.one();
    // The report of the leaving is the last moment of the exchange.
    try (var server =
            server(call -> answer.asMono(), (call, outcome) -> answer.tryEmitValue(Calls.OK));
        var caller = Http2Wire.to(server.address().getPort())) {
      caller.open(1).end(1, "");
      await().until(() -> answer.currentSubscriberCount() == 1);
      caller.reset(1, Http2Error.CANCEL);
      await().until(() -> handler.openExchanges() == 0);
      assertThat(reports).containsExactly("abandoned");
    }
  }
}
