package dev.checkgate.dns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.dns.NameServer.Reply;
import io.netty.resolver.ResolvedAddressTypes;
import io.netty.resolver.dns.SingletonDnsServerAddressStreamProvider;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.Disposable;

class HostResolverTest {
  private static final Set<String> BOTH = Set.of("192.0.2.1", "2001:db8::1");

  @AutoClose private final NameServer dns = new NameServer();
  private final List<Set<String>> seen = new CopyOnWriteArrayList<>();
  private HostResolver resolver;
  private Disposable following;

  HostResolverTest() throws IOException {}

  /** The host is found under the first of two search domains. */
  private void follow(Duration interval) {
    resolver =
        new HostResolver(
            builder ->
                builder
                    .nameServerProvider(new SingletonDnsServerAddressStreamProvider(dns.address()))
                    .resolvedAddressTypes(ResolvedAddressTypes.IPV4_PREFERRED)
                    .searchDomains(List.of("shop.test", "other.test"))
                    .ndots(5)
                    .queryTimeoutMillis(200),
            interval);
    dns.behaviour = inShop(Reply.of(BOTH.toArray(String[]::new)));
    following =
        resolver
            .follow("scorer")
            .subscribe(
                all ->
                    seen.add(
                        all.stream().map(NetUtil::toAddressString).collect(Collectors.toSet())));
    await().until(() -> seen.contains(BOTH));
  }

  @AfterEach
  void stop() {
    following.dispose();
    resolver.close();
  }

  private static BiFunction<String, Integer, Reply> inShop(Reply reply) {
    return (name, type) -> name.contains("shop") ? reply : Reply.NXDOMAIN;
  }

  private void assertKeptWhile(BiFunction<String, Integer, Reply> behaviour) {
    follow(Duration.ofMillis(5));
    dns.behaviour = behaviour;
    seen.clear();
    await().until(() -> seen.size() >= 4);
    assertThat(seen).containsOnly(BOTH);
  }

  static Stream<Reply> failures() {
    return Stream.of(Reply.LOST, Reply.SERVFAIL, Reply.REFUSED);
  }

  static Stream<Reply> denials() {
    return Stream.of(Reply.NXDOMAIN, Reply.of());
  }

  @ParameterizedTest
  @MethodSource("failures")
  void aLookUpThatFailsKeepsTheAddresses(Reply failure) {
    assertKeptWhile(inShop(failure));
  }

  @ParameterizedTest
  @MethodSource("failures")
  void aFailureForOneKindOfAddressKeepsThatKind(Reply failure) {
    assertKeptWhile((name, type) -> type == NameServer.A ? failure : Reply.of("2001:db8::1"));
  }

  @ParameterizedTest
  @MethodSource("denials")
  void aNameWithoutAddressesLosesThemWhateverTheTtlAndGetsNewOnes(Reply denial) {
    follow(Duration.ofMillis(5));
    dns.behaviour = inShop(denial);
    await().until(() -> seen.contains(Set.<String>of()));
    dns.behaviour = inShop(Reply.of("192.0.2.2"));
    await().until(() -> seen.contains(Set.of("192.0.2.2")));
  }

  @Test
  void routesWithOneHostShareItsLookUps() {
    follow(Duration.ofHours(1));
    var queries = new AtomicInteger();
    dns.behaviour = (name, type) -> Reply.of("192.0.2." + queries.incrementAndGet());
    assertThat(resolver.follow("scorer").blockFirst()).hasSize(2);
    assertThat(queries).hasValue(0);
  }
}
