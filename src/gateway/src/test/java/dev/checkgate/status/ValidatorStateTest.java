package dev.checkgate.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.checkgate.check.Outcome;
import dev.checkgate.check.Transport;
import dev.checkgate.core.Cause;
import dev.checkgate.group.Group;
import dev.checkgate.group.Member;
import dev.checkgate.status.Validator.State;
import dev.checkgate.support.Calls;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** What is said of each validator, behind the real balancer and breakers. */
class ValidatorStateTest {
  private static final Outcome REFUSED = Outcome.refusal(Cause.NO_CONNECTION);

  private final VirtualGateway gateway = new VirtualGateway();
  private final Member good = gateway.validator("a:80", n -> Calls.OK);
  private final Member dead = gateway.validator("b:80", n -> REFUSED);

  @Test
  void withOneDeadAndOneOverloadedBothAreNamed() {
    gateway.route("default", 50, good, dead);
    gateway.send(1000, 5);
    assertThat(gateway.states()).containsExactly(State.OVERLOADED, State.DOWN);
    assertThat(gateway.verdict().headline())
        .isEqualTo("Validator b:80 is down, and a:80 is overloaded");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void oneThatFails30PercentIsFailingAtEverySample(int rate) {
    gateway.route(
        "default",
        2000,
        good,
        gateway.validator("b:80", n -> n % 10 % 3 == 1 ? Calls.status(500) : Calls.OK));
    gateway.send(rate, rate == 1 ? 60 : 3);
    for (int i = 0; i < Math.max(30, 900 / rate); i++) {
      gateway.send(rate, 1);
      assertThat(gateway.states()).containsExactly(State.UP, State.FAILING);
      assertThat(gateway.verdict().headline()).isEqualTo("Validator b:80 is failing");
    }
    Validator failing = gateway.report().route().validators().get(1);
    assertThat((double) failing.failed() / failing.calls()).isCloseTo(0.3, within(0.1));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void oneThatTimesOutOrSaysItIsBusyIsToldApart(int rate) {
    gateway.route("default", 2000, gateway.validator("a:80", n -> n % 4 == 0 ? null : Calls.OK));
    gateway.send(rate, 20);
    assertThat(gateway.verdict().headline()).isEqualTo("Validator a:80 is timing out");
    gateway.route(
        "default", 2000, gateway.validator("a:80", n -> Calls.status(n % 4 == 0 ? 429 : 200)));
    gateway.send(rate, 20);
    assertThat(gateway.verdict().headline()).isEqualTo("Validator a:80 is overloaded");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void withoutCallsNothingIsKnown(int rate) {
    gateway.route("default", 2000, good);
    assertThat(gateway.states()).containsExactly(State.UNKNOWN);
    assertThat(gateway.report().route().validators().get(0).lastCallAt()).isNull();
    gateway.send(rate, 5);
    assertThat(gateway.states()).containsExactly(State.UP);
    gateway.idle(11);
    Validator silent = gateway.report().route().validators().get(0);
    assertThat(silent.state()).isEqualTo(State.UNKNOWN);
    assertThat(silent.latencyMs()).isNull();
    assertThat(silent.lastCallAt()).isBetween(5.0, 6.0);
  }

  @Test
  void afterAnOutageOfOneOfTwoOnlyThatOneIsBlamed() {
    var stopped = new AtomicInteger();
    gateway.route(
        "default",
        2000,
        good,
        gateway.validator("b:80", n -> stopped.get() == 1 ? null : Calls.OK));
    gateway.send(5, 10);
    stopped.set(1);
    gateway.send(5, 12);
    stopped.set(0);
    for (int i = 0; i < 40; i++) {
      gateway.send(5, 1);
      assertThat(gateway.verdict().headline()).doesNotContain("a:80");
    }
    assertThat(gateway.report().incidents()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void oneThatIsTooSlowIsSaidToTimeOutAlsoWhenItsBreakerIsOpen(int rate) {
    gateway.route("default", 2000, gateway.validator("a:80", n -> null));
    gateway.send(rate, 40);
    assertThat(gateway.report().route().validators().get(0).breakerOpen()).isTrue();
    for (int i = 0; i < 2; i++) {
      assertThat(gateway.verdict().headline()).isEqualTo("Validator a:80 is timing out");
      assertThat(gateway.verdict().explanation()).contains("longer than their timeout");
      gateway.idle(20);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void nothingButDenialsIsPointedOutAndOneApprovalIsEnoughToEndThat(int rate) {
    var status = new AtomicInteger(401);
    gateway.route(
        "default", 2000, gateway.validator("a:80", n -> Calls.status(status.getAndSet(401))));
    status.set(200);
    gateway.send(rate, 1);
    gateway.send(rate, rate == 1 ? 40 : 4);
    assertThat(gateway.verdict().headline()).isEqualTo("Every answer is a denial");
    assertThat(gateway.report().route().answers().get("401").share()).isEqualTo(1);
    assertThat(gateway.states()).containsExactly(State.UP);
    status.set(200);
    gateway.send(rate, 1);
    assertThat(gateway.verdict().headline()).isEqualTo("Keeping up");
  }

  @Test
  void oneWhoseOnlyCallFailedIsNotUp() {
    gateway.route("default", 2000, dead);
    gateway.send(1, 1);
    assertThat(gateway.states()).containsExactly(State.FAILING);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void anOpenBreakerIsNotIdleAndASuccessfulTrialEndsTheOutage(int rate) {
    var stopped = new AtomicInteger(1);
    gateway.route(
        "default", 2000, gateway.validator("a:80", n -> stopped.get() == 1 ? REFUSED : Calls.OK));
    gateway.send(rate, 20);
    gateway.idle(60);
    assertThat(gateway.verdict().headline()).isEqualTo("Validator a:80 is down");
    assertThat(gateway.verdict().explanation()).startsWith("No checks are arriving");
    stopped.set(0);
    gateway.send(rate, 1);
    assertThat(gateway.states()).containsExactly(State.UP);
  }

  @Test
  void oneWhoseBreakerOpensAndClosesIsNotUpInBetween() {
    var random = new Random(1);
    gateway.route(
        "default",
        2000,
        good,
        gateway.validator("b:80", n -> Calls.status(random.nextInt(10) < 3 ? 500 : 200)));
    gateway.send(100, 5);
    Set<State> seen = EnumSet.noneOf(State.class);
    for (int i = 0; i < 300; i++) {
      gateway.send(100, 1);
      seen.add(gateway.states().get(1));
    }
    assertThat(seen).containsExactly(State.DOWN, State.FAILING);
  }

  @Test
  void aDeadOneIsMentionedWhenAnotherPartyIsTheBottleneck() {
    gateway.route("default", 2000, good, dead);
    gateway.send(100, 5);
    gateway.end(1000, 3, n -> Outcome.refusal(Cause.RATE_LIMIT));
    assertThat(gateway.verdict().kind()).isEqualTo(Verdict.Kind.CALLER);
    assertThat(gateway.verdict().explanation()).endsWith("Validator b:80 is down.");
  }

  @Test
  void manyAreCountedAndThoseThatLeaveAreForgotten() {
    Member second = gateway.validator("c:80", n -> REFUSED);
    Group group =
        gateway.route("default", 2000, good, dead, second, gateway.validator("d:80", n -> REFUSED));
    gateway.send(1000, 10);
    assertThat(gateway.verdict().headline()).isEqualTo("3 validators are down");
    group.setMembers(List.of(good, dead, second));
    gateway.send(1000, 1);
    assertThat(gateway.verdict().headline()).isEqualTo("Validators b:80 and c:80 are down");
    group.setMembers(List.of(good));
    gateway.send(1000, 4);
    assertThat(gateway.verdict().headline()).isEqualTo("Keeping up");
  }

  @Test
  void aLabelIsAsShortAsTellsThemApart() {
    Transport unused = attempt -> Mono.never();
    var first = new Member("h2c://v:1/x", "10.0.0.1", unused);
    assertThat(ValidatorWatch.labels(List.of(first))).containsExactly("v:1");
    assertThat(ValidatorWatch.labels(List.of(first, new Member("h2c://v:1/x", "10.0.0.2", unused))))
        .containsExactly("v:1 at 10.0.0.1", "v:1 at 10.0.0.2");
    assertThat(ValidatorWatch.labels(List.of(first, new Member("h2c://v:1/y", "10.0.0.1", unused))))
        .containsExactly("h2c://v:1/x at 10.0.0.1", "h2c://v:1/y at 10.0.0.1");
  }
}
