package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.group.Group;
import dev.checkgate.server.Readiness.Phase;
import dev.checkgate.status.Verdict.Kind;
import dev.checkgate.support.Calls;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who is blamed for lost checks, and when nobody is. */
class VerdictTest {
  private final VirtualGateway gateway = new VirtualGateway();
  private final Group group =
      gateway.route("default", 2000, gateway.validator("a:80", n -> Calls.OK));

  @ParameterizedTest
  @CsvSource({
    "LIMIT, VALIDATOR, adaptive limit",
    "NO_ANSWER, VALIDATOR, timeout",
    "UNUSABLE_ANSWER, VALIDATOR, broken",
    "CPU, GATEWAY, CPU",
    "MEMORY, GATEWAY, -Xmx",
    "CEILING, GATEWAY, max-concurrent",
    "BLOCKING_TIMEOUT, GATEWAY, blocking check",
    "BLOCKING_ERROR, GATEWAY, See the log",
    "SHORT_DEADLINE, CALLER, deadlines",
    "RATE_LIMIT, CALLER, rate-limit",
    "LARGE_BODY, CALLER, too large",
    "UNKNOWN_PATH, CALLER, no route"
  })
  void eachCauseIsBlamedOnItsPartyAtAnyRate(Cause cause, Kind kind, String words) {
    for (int rate : new int[] {1, 1000}) {
      gateway.end(rate, 30, n -> n % 2 == 0 ? Outcome.refusal(cause) : Calls.OK);
      assertThat(gateway.verdict().kind()).isEqualTo(kind);
      assertThat(gateway.verdict().explanation()).contains(words);
      gateway.end(rate, 30, n -> Calls.OK);
      assertThat(gateway.verdict().headline()).isEqualTo("Keeping up");
    }
  }

  @Test
  void aPartyIsJudgedByAllItsLossesTogether() {
    List<Outcome> mix =
        List.of(
            Outcome.refusal(Cause.NO_ANSWER),
            Calls.status(503),
            Calls.status(500),
            Outcome.refusal(Cause.RATE_LIMIT),
            Outcome.refusal(Cause.RATE_LIMIT));
    gateway.end(1000, 3, n -> mix.get(n % 5));
    assertThat(gateway.verdict().headline()).isEqualTo("Checks were lost at validator a:80");
  }

  @Test
  void aGatewayShortOfCpuIsBlamedForTheLowLimitThatItCauses() {
    gateway.end(1000, 3, n -> Outcome.refusal(n % 10 < 3 ? Cause.CPU : Cause.LIMIT));
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.GATEWAY);
    gateway.end(1000, 3, n -> Outcome.refusal(n % 50 == 0 ? Cause.CPU : Cause.LIMIT));
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.VALIDATOR);
  }

  @Test
  void withNoValidatorAnErrorIsTheBlockingChecks() {
    group.setMembers(List.of());
    gateway.end(100, 3, n -> Calls.status(500));
    assertThat(gateway.verdict())
        .isEqualTo(
            new Verdict(
                Kind.GATEWAY,
                "The gateway is the bottleneck",
                "A blocking check answers with errors."));
  }

  @Test
  void callersWhoLeaveAreBlamedAndSoIsAGatewayThatAnswersLate() {
    gateway.end(100, 3, n -> null);
    assertThat(gateway.verdict().explanation()).isEqualTo("They leave before the answer comes.");
    gateway.idle(3);
    IntStream.range(0, 5).forEach(n -> gateway.end(gateway.call("default", 301), Calls.OK));
    gateway.idle(1);
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.GATEWAY);
  }

  @Test
  void theFallbackIsMentioned() {
    gateway.end(100, 3, n -> new Outcome.Degraded(Calls.OK.response(), Cause.NO_ANSWER, false));
    assertThat(gateway.verdict().explanation()).endsWith("timeout. The fallback is answering.");
  }

  @Test
  void atAThousandASecondOnePercentIsToleratedAndTheVerdictFollowsInThreeSeconds() {
    gateway.end(1000, 5, n -> n % 100 == 0 ? Outcome.refusal(Cause.NO_ANSWER) : Calls.OK);
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.WELL);
    gateway.end(1000, 1, n -> n % 50 == 0 ? Outcome.refusal(Cause.NO_ANSWER) : Calls.OK);
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.VALIDATOR);
    gateway.idle(3);
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.IDLE);
  }

  @Test
  void atOneASecondTwoLostChecksBlameNobodyAndThreeDo() {
    gateway.end(1, 40, n -> Calls.OK);
    gateway.end(1, 2, n -> Outcome.refusal(Cause.SHORT_DEADLINE));
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.WELL);
    assertThat(gateway.verdict().explanation()).doesNotContain("99%");
    assertThat(gateway.report().route().checks()).isEqualTo(new Report.Checks(30, 28, 1));
    gateway.end(1, 1, n -> Outcome.refusal(Cause.SHORT_DEADLINE));
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.CALLER);
    gateway.idle(10);
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.IDLE);
  }

  @Test
  void anOverloadIsOverThreeSecondsAfterItsLastChecksHoweverFewThoseWere() {
    gateway.end(1000, 5, n -> Outcome.refusal(Cause.LIMIT));
    gateway.end(20, 1, n -> Outcome.refusal(Cause.LIMIT));
    gateway.idle(3);
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.IDLE);
  }

  @Test
  void oneCheckThatIsLostIsNotKeepingUp() {
    gateway.end(1, 1, n -> Outcome.refusal(Cause.SHORT_DEADLINE));
    assertThat(gateway.verdict().headline()).isEqualTo("Too few checks to judge");
  }

  @Test
  void strayRequestsChangeNeitherTheVerdictNorTheShareOnTime() {
    gateway.end(gateway.call("", 0), Outcome.refusal(Cause.UNKNOWN_PATH));
    gateway.end(4, 1, n -> Outcome.refusal(Cause.WRONG_METHOD));
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.IDLE);
    gateway.send(1, 5);
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.WELL);
    Report.Detail route = gateway.report().route();
    assertThat(route.invalid()).isEqualTo(5);
    assertThat(route.checks().onTime()).isEqualTo(route.checks().count()).isEqualTo(5);
    assertThat(route.incidents()).isEmpty();
  }

  @Test
  void aFloodOfInvalidRequestsHidesNoBottleneck() {
    gateway.end(1000, 3, n -> Outcome.refusal(n % 10 == 0 ? Cause.NO_ANSWER : Cause.UNKNOWN_PATH));
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.VALIDATOR);
  }

  @ParameterizedTest
  @CsvSource({"STARTING, Warming up, warming up", "DRAINING, Shutting down, shutting down"})
  void aPhaseIsNamedAndHidesNoTrouble(Phase phase, String headline, String words) {
    gateway.phase = phase;
    gateway.idle(1);
    assertThat(gateway.verdict().headline()).isEqualTo(headline);
    gateway.end(100, 1, n -> Outcome.refusal(Cause.CPU));
    assertThat(gateway.verdict().kind()).isEqualTo(Kind.GATEWAY);
    assertThat(gateway.verdict().explanation()).endsWith("The gateway is " + words + ".");
  }

  @Test
  void aCheckInFlightIsNotIdle() {
    Calls.stages(group, false).check(gateway.calls.call("")).subscribe();
    gateway.sample();
    assertThat(gateway.verdict().headline()).isEqualTo("Waiting for answers");
  }
}
