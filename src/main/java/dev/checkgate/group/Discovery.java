package dev.checkgate.group;

import dev.checkgate.check.Transport;
import io.netty.util.NetUtil;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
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
 * Keeps a group's members in step with DNS: each address of each URL is one member. Names are
 * looked up in the background, so no check waits for DNS, and a failed look-up changes nothing.
 */
public final class Discovery implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Discovery.class);

  /** The resolver keeps answers for their TTL, so most look-ups do not leave the process. */
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** Bounds the connection pools and the metrics' labels. */
  private static final int MOST_ADDRESSES = 256;

  /**
   * One validator URL.
   *
   * @param lookUp asks anew for the host's addresses at each subscription
   * @param connect makes the transport to one machine, given the addresses to try for it
   */
  public record Target(
      String name,
      Mono<List<InetAddress>> lookUp,
      Function<List<InetAddress>, Transport> connect) {}

  private final Group group;
  private final Runnable whenChanged;
  private final Map<Target, Map<List<InetAddress>, Member>> members = new LinkedHashMap<>();
  private final Set<Target> failing = new HashSet<>();
  private final Disposable.Composite lookUps = Disposables.composite();

  public Discovery(Group group, List<Target> targets, Runnable whenChanged) {
    this.group = group;
    this.whenChanged = whenChanged;
    // Until a name resolves, it stands as one member that cannot be reached.
    targets.forEach(target -> update(target, List.of(List.of())));
  }

  /** Looks every name up, now and from then on. Completes when each has been tried once. */
  public synchronized Mono<Void> start(Scheduler timer) {
    List<Mono<Void>> firstTries = new ArrayList<>();
    for (Target target : List.copyOf(members.keySet())) {
      Mono<Void> first = lookUp(target).cache();
      firstTries.add(first);
      lookUps.add(
          first.thenMany(Mono.delay(INTERVAL, timer).then(lookUp(target)).repeat()).subscribe());
    }
    return Mono.when(firstTries);
  }

  private Mono<Void> lookUp(Target target) {
    return target
        .lookUp()
        .filter(addresses -> !addresses.isEmpty())
        .doOnNext(addresses -> update(target, machines(addresses)))
        .doOnError(failure -> report(target, failure))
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

  private synchronized void update(Target target, List<List<InetAddress>> machines) {
    failing.remove(target);
    Map<List<InetAddress>, Member> before = members.getOrDefault(target, Map.of());
    if (lookUps.isDisposed() || before.keySet().equals(Set.copyOf(machines))) {
      return;
    }
    Map<List<InetAddress>, Member> after = new LinkedHashMap<>();
    for (List<InetAddress> machine : machines) {
      Member known = before.get(machine);
      after.put(machine, known != null ? known : newMember(target, machine));
    }
    members.put(target, after);
    group.setMembers(members.values().stream().flatMap(each -> each.values().stream()).toList());
    before.values().stream()
        .filter(member -> !after.containsValue(member))
        .forEach(gone -> gone.transport().retire());
    whenChanged.run();
  }

  private static Member newMember(Target target, List<InetAddress> machine) {
    String address = machine.isEmpty() ? "" : NetUtil.toAddressString(machine.get(0));
    return new Member(target.name(), address, target.connect().apply(machine));
  }

  private synchronized void report(Target target, Throwable failure) {
    if (failing.add(target)) {
      log.warn(
          "The host of {} does not resolve. Any earlier addresses stay in use: {}",
          target.name(),
          failure.toString());
    }
  }

  @Override
  public synchronized void close() {
    lookUps.dispose();
    group.members().forEach(member -> member.transport().retire());
  }
}
