package dev.checkgate.group;

import dev.checkgate.check.Transport;
import io.netty.util.NetUtil;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * Keeps one validator URL's members in step with DNS: each address is one member. The name is
 * looked up in the background, so no check waits for DNS, and a failed look-up changes nothing.
 */
public final class Discovery implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Discovery.class);

  /** The resolver keeps answers for their TTL, so most look-ups do not leave the process. */
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** Bounds the connection pools and the metrics' labels. */
  private static final int MOST_ADDRESSES = 256;

  private final String name;
  private final Mono<List<InetAddress>> resolve;
  private final Function<List<InetAddress>, Transport> connect;
  private final Disposable.Swap lookUps = Disposables.swap();
  private volatile Map<List<InetAddress>, Member> members = Map.of();
  private volatile Runnable whenChanged = () -> {};
  private boolean failing;

  /**
   * @param resolve asks anew for the host's addresses at each subscription
   * @param connect makes the transport to one machine, given the addresses to try for it
   */
  public Discovery(
      String name,
      Mono<List<InetAddress>> resolve,
      Function<List<InetAddress>, Transport> connect) {
    this.name = name;
    this.resolve = resolve;
    this.connect = connect;
    // Until the name resolves, it stands as one member that cannot be reached.
    update(List.of(List.of()));
  }

  /** Looks the name up, now and from then on. Completes when it has been tried once. */
  public Mono<Void> start(Scheduler timer) {
    Mono<Void> first = lookUp().cache();
    lookUps.update(first.thenMany(Mono.delay(INTERVAL, timer).then(lookUp()).repeat()).subscribe());
    return first;
  }

  public boolean isResolved() {
    return !members.containsKey(List.<InetAddress>of());
  }

  Collection<Member> members() {
    return members.values();
  }

  void whenChanged(Runnable listener) {
    whenChanged = listener;
  }

  private Mono<Void> lookUp() {
    return resolve
        .filter(addresses -> !addresses.isEmpty())
        .doOnNext(addresses -> update(machines(addresses)))
        .doOnError(this::report)
        .onErrorComplete()
        .then();
  }

  /**
   * A name with both kinds of address, such as localhost, lists each machine twice. Its IPv6
   * addresses are therefore no members of their own, but are tried when IPv4 does not connect.
   */
  private static List<List<InetAddress>> machines(List<InetAddress> addresses) {
    Map<Boolean, List<InetAddress>> byFamily =
        addresses.stream()
            .distinct()
            .sorted(Comparator.comparing(InetAddress::getAddress, Arrays::compareUnsigned))
            .collect(Collectors.partitioningBy(Inet4Address.class::isInstance));
    List<InetAddress> v4 = Objects.requireNonNull(byFamily.get(true));
    List<InetAddress> v6 = Objects.requireNonNull(byFamily.get(false));
    List<InetAddress> first = v4.isEmpty() ? v6 : v4;
    return IntStream.range(0, Math.min(first.size(), MOST_ADDRESSES))
        .mapToObj(
            i ->
                i < v4.size() && i < v6.size()
                    ? List.of(v4.get(i), v6.get(i))
                    : List.of(first.get(i)))
        .toList();
  }

  private synchronized void update(List<List<InetAddress>> machines) {
    failing = false;
    Map<List<InetAddress>, Member> before = members;
    if (lookUps.isDisposed() || before.keySet().equals(Set.copyOf(machines))) {
      return;
    }
    Map<List<InetAddress>, Member> after = new LinkedHashMap<>();
    for (List<InetAddress> machine : machines) {
      Member known = before.get(machine);
      after.put(machine, known != null ? known : newMember(machine));
    }
    members = after;
    whenChanged.run();
    before.values().stream()
        .filter(member -> !after.containsValue(member))
        .forEach(gone -> gone.transport().retire());
  }

  private Member newMember(List<InetAddress> machine) {
    String address = machine.isEmpty() ? "" : NetUtil.toAddressString(machine.get(0));
    return new Member(name, address, connect.apply(machine));
  }

  private synchronized void report(Throwable failure) {
    if (!failing) {
      failing = true;
      log.warn(
          "The host of {} does not resolve. Any earlier addresses stay in use: {}",
          name,
          failure.toString());
    }
  }

  @Override
  public synchronized void close() {
    lookUps.dispose();
    members().forEach(member -> member.transport().retire());
  }
}
