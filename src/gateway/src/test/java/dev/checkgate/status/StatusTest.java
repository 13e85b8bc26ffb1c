package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.support.Calls;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Several routes, which come and go. */
class StatusTest {
  private final VirtualGateway gateway = new VirtualGateway();

  private void end(String route, int count, Outcome outcome) {
    IntStream.range(0, count).forEach(n -> gateway.end(gateway.call(route, 0), outcome));
  }

  @Test
  void itShowsTheWorstRouteUnlessAskedForAnother() {
    Stream.of("idle", "busy", "bad").forEach(name -> gateway.route(name, 10));
    end("busy", 1, Calls.OK);
    gateway.idle(1);
    assertThat(gateway.report().route().name()).isEqualTo("busy");
    end("idle", 1, Calls.OK);
    gateway.idle(1);
    assertThat(gateway.report().route().name()).as("a tie").isEqualTo("busy");

    end("busy", 50, Calls.OK);
    end("busy", 5, Outcome.refusal(Cause.CPU));
    end("bad", 5, Outcome.refusal(Cause.CPU));
    gateway.idle(1);
    assertThat(gateway.report().route().name()).isEqualTo("bad");
    assertThat(gateway.report("idle", "").route().name()).isEqualTo("idle");
    assertThat(gateway.report().routes())
        .extracting(Report.Summary::name)
        .containsExactly("busy", "bad", "idle");
  }

  @Test
  void aRouteThatHasGoneIsForgottenEvenIfItsChecksStillEnd() {
    gateway.route("default", 10);
    gateway.route("extra", 10);
    end("extra", 5, Outcome.refusal(Cause.CPU));
    gateway.idle(5);
    String cursor = gateway.report("extra", "").history().cursor();

    gateway.routes.remove("extra");
    gateway.idle(1);
    end("extra", 5, Outcome.refusal(Cause.CPU));
    assertThat(gateway.report("extra", "").route().name()).isEqualTo("default");

    gateway.route("extra", 10);
    Report again = gateway.report("extra", cursor);
    assertThat(again.history().points()).extracting(Point::offered).containsExactly(0f);
    assertThat(again.route().incidents()).isEmpty();
  }

  @Test
  void validatorsThatAReloadPutsInAreNotBlamedForEarlierLosses() {
    gateway.route("default", 10);
    end("default", 50, Outcome.refusal(Cause.NO_ANSWER));
    gateway.idle(1);
    assertThat(gateway.report("", "").route().verdict().kind()).isEqualTo(Verdict.Kind.VALIDATOR);
    gateway.route("default", 10);
    gateway.idle(1);
    assertThat(gateway.report("", "").route().verdict().kind()).isEqualTo(Verdict.Kind.IDLE);
  }

  @Test
  void amongSeveralRoutesARequestWithNoneIsTheGatewaysFigure() {
    gateway.route("default", 10);
    gateway.route("extra", 10);
    end("", 50, Outcome.refusal(Cause.UNKNOWN_PATH));
    gateway.idle(1);
    assertThat(gateway.report().gateway().unroutedPerSecond()).isEqualTo(50);
    assertThat(gateway.report().routes()).allMatch(route -> route.verdict() == Verdict.Kind.IDLE);
  }
}
