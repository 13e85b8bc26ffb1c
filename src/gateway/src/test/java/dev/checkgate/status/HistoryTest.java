package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.group.Group;
import dev.checkgate.support.Calls;
import dev.checkgate.telemetry.Tally;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The points and incidents that are kept, and which of them a poll gets. */
class HistoryTest {
  private final VirtualGateway gateway = new VirtualGateway();
  private final Group group = gateway.route("default", 2000);

  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void anIncidentStaysFor15Minutes(int rate) {
    gateway.end(rate, 10, n -> Outcome.refusal(Cause.CPU));
    gateway.idle(890);
    Report report = gateway.report();
    assertThat(report.history().points()).hasSize(900);
    Point first = report.history().points().get(0);
    assertThat(first.at()).isEqualTo(1);
    assertThat(first.offered()).isEqualTo(rate);
    assertThat(first.refusals().byReason()).containsExactly(entry("overloaded", (float) rate));
    assertThat(report.route().incidents())
        .singleElement()
        .satisfies(incident -> assertThat(incident.lost()).isBetween(10L * rate - 2, 10L * rate));

    gateway.idle(20);
    assertThat(points()).hasSize(900).allMatch(point -> point.offered() == 0);
    assertThat(gateway.report().route().incidents()).isEmpty();
  }

  @Test
  void aPollGetsOnlyWhatIsNewUnlessItsCursorIsNotThisHistorys() {
    gateway.idle(1000);
    String cursor = gateway.report().history().cursor();
    assertThat(gateway.report("", cursor).history().points()).isEmpty();
    gateway.idle(2);
    assertThat(gateway.report("", cursor).history().points())
        .extracting(Point::at)
        .containsExactly(1001.0, 1002.0);
    assertThat(gateway.report("", new History().after("").cursor()).history().points())
        .hasSize(900);
    assertThat(gateway.report("", cursor + "9".repeat(30)).history().points()).hasSize(900);
    gateway.idle(1000);
    assertThat(gateway.report("", cursor).history().points()).hasSize(900);
  }

  @Test
  void afterAPauseRatesAreStillForOneSecondAndOldPointsGo() {
    IntStream.range(0, 2000).forEach(n -> gateway.end(gateway.calls.call(""), Calls.OK));
    gateway.calls.advance(1_000_000);
    gateway.sample();
    assertThat(points()).extracting(Point::onTime).containsExactly(2f);
  }

  @Test
  void settingTheClockMovesAllPointsTogether() {
    gateway.idle(5);
    double before = gateway.report().gateway().startedAt();
    gateway.wallClock = gateway.wallClock.minusSeconds(3600);
    gateway.idle(1);
    assertThat(gateway.report().gateway().startedAt()).isEqualTo(before - 3600);
    assertThat(points()).extracting(Point::at).hasSize(7).isSorted();
  }

  @Test
  void aChangedRouteKeepsItsHistory() {
    gateway.idle(1);
    Tally tally = gateway.routes.get("default").tally();
    gateway.routes.put(
        "default",
        new WatchedRoute("default", "GET /", Duration.ofSeconds(1), false, List.of(group), tally));
    gateway.idle(1);
    assertThat(points()).extracting(Point::slaMs).containsExactly(300f, 300f, 1000f);
  }

  @Test
  void aVerdictThatSoonReturnsIsOneIncidentAndBlipsDoNotPushItOut() {
    for (int i = 0; i < 3; i++) {
      gateway.end(1000, 2, n -> Outcome.refusal(Cause.CPU));
      gateway.idle(6);
    }
    for (int i = 0; i < 2 * Incidents.MOST; i++) {
      gateway.idle(30);
      gateway.end(10, 1, n -> Outcome.refusal(Cause.RATE_LIMIT));
    }
    List<Incidents.Incident> incidents = gateway.report().route().incidents();
    assertThat(incidents).hasSize(Incidents.MOST);
    assertThat(incidents.get(0).until()).isEqualTo(gateway.report().gateway().uptime());
    assertThat(incidents.get(Incidents.MOST - 1).lost()).isEqualTo(6000);
  }

  private List<Point> points() {
    return gateway.report().history().points();
  }
}
