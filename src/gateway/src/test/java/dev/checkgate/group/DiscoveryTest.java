package dev.checkgate.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Transport;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.support.Calls;
import dev.checkgate.telemetry.GroupMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

class DiscoveryTest {

  private final Group group = Calls.group(new FixedLimit(1));
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final List<String> connected = new ArrayList<>();
  private final List<String> retired = new ArrayList<>();
  private final Sinks.Many<List<InetAddress>> answers =
      Sinks.many().replay().latestOrDefault(List.of());
  private Supplier<List<InetAddress>> lastToTry;

  private Discovery start() {
    var metrics = new GroupMetrics("default", List.of(group));
    metrics.bindTo(registry);
    var discovery = new Discovery("http://v/", this::connect);
    group.follow(List.of(discovery), metrics::membersChanged);
    discovery.start(answers.asFlux()).block();
    return discovery;
  }

  private Transport connect(Supplier<List<InetAddress>> addresses) {
    lastToTry = addresses;
    String machine =
        addresses.get().stream().map(NetUtil::toAddressString).collect(Collectors.joining(" "));
    connected.add(machine);
    return new Transport() {
      @Override
      public Mono<Outcome> send(Attempt attempt) {
        return Mono.never();
      }

      @Override
      public void retire() {
        retired.add(machine);
      }
    };
  }

  private void resolveTo(String... addresses) {
    answers
        .tryEmitNext(
            Stream.of(addresses).map(NetUtil::createInetAddressFromIpAddressString).toList())
        .orThrow();
  }

  @Test
  void eachAddressIsAMemberThatKeepsItsStateWhileItStays() {
    resolveTo("192.0.2.1", "192.0.2.2");
    try (var unused = start()) {
      Member staying = group.members().get(1);
      resolveTo("192.0.2.3", "192.0.2.2");
      assertThat(group.members())
          .contains(staying)
          .map(Member::address)
          .containsExactly("192.0.2.2", "192.0.2.3");
      assertThat(retired).containsExactly("", "192.0.2.1");
      assertThat(registry.scrape())
          .contains(
              "checkgate_validator_up{address=\"192.0.2.3\",route=\"default\",validator=\"http://v/\"} 1")
          .doesNotContain("192.0.2.1");
    }
    assertThat(retired).containsExactlyInAnyOrderElementsOf(connected);
  }

  @Test
  void aHostThatLosesItsAddressesIsCalledAtNone() {
    resolveTo("192.0.2.1");
    try (var discovery = start()) {
      resolveTo();
      assertThat(discovery.isResolved()).isFalse();
      assertThat(retired).contains("192.0.2.1");
      assertThat(lastToTry.get()).isEmpty();
    }
  }

  @Test
  void aChangeOfIpv6AddressesDisturbsNoMemberAndCountsAtOnce() {
    resolveTo("192.0.2.5", "2001:db8::5");
    try (var unused = start()) {
      Member staying = group.members().get(0);
      var toTry = lastToTry;
      resolveTo("192.0.2.5", "2001:db8::5", "192.0.2.9", "2001:db8::1");
      assertThat(group.members()).hasSize(2).contains(staying);
      resolveTo("192.0.2.5", "2001:db8::7");
      assertThat(group.members()).containsExactly(staying);
      assertThat(toTry.get())
          .map(NetUtil::toAddressString)
          .containsExactly("192.0.2.5", "2001:db8::7");
    }
  }

  @Test
  void aNameThatDoesNotResolveAtFirstIsReportedAndJoinsLater() {
    try (var unused = start()) {
      assertThat(group.members()).map(Member::address).containsExactly("");
      resolveTo("2001:db8::1", "2001:db8::2");
      assertThat(group.members())
          .map(Member::address)
          .containsExactly("2001:db8::1", "2001:db8::2");
    }
  }

  @Test
  void localhostIsOneMachineWithTwoAddresses() {
    resolveTo("::1", "127.0.0.1");
    try (var unused = start()) {
      assertThat(group.members()).hasSize(1);
      assertThat(connected).endsWith("127.0.0.1 ::1");
    }
  }

  @Test
  void theMembersHaveABound() {
    resolveTo(IntStream.range(1, 1000).mapToObj(n -> "2001:db8::" + n).toArray(String[]::new));
    try (var unused = start()) {
      assertThat(group.members()).hasSize(256);
    }
  }
}
