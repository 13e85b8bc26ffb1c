package dev.checkgate.group;

import dev.checkgate.check.Transport;
import io.netty.util.NetUtil;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * Keeps one validator URL's members in step with its host's addresses: each address is one member.
 *
 * <p>A name with both kinds of address, such as localhost, lists each machine twice, and does not
 * say which two belong together. Its IPv6 addresses are therefore no members of their own. Any of
 * them is tried when a member's IPv4 address does not connect.
 */
public final class Discovery implements AutoCloseable {
  /** Bounds the connection pools and the metrics' labels. */
  private static final int MOST_ADDRESSES = 256;

  /** The address of the one member that stands for a host without any, and cannot be reached. */
  private static final String NONE = "";

  private final Member.Shared url;
  private final Function<Supplier<List<InetAddress>>, Transport> connect;
  private final Disposable.Swap following = Disposables.swap();

  private volatile Map<String, Member> members = Map.of();
  private volatile List<InetAddress> alternatives = List.of();
  private volatile Runnable whenChanged = () -> {};

  /**
   * @param connect makes a member's transport, given the addresses to try for each new connection
   */
  public Discovery(String name, Function<Supplier<List<InetAddress>>, Transport> connect) {
    this.url = new Member.Shared(name);
    this.connect = connect;
    update(List.of());
  }

  /** Follows these addresses from now on. Completes when the first have been taken. */
  public Mono<Void> start(Flux<List<InetAddress>> addresses) {
    Sinks.Empty<Void> begun = Sinks.empty();
    following.update(addresses.doOnNext(this::update).subscribe(taken -> begun.tryEmitEmpty()));
    return begun.asMono();
  }

  public boolean isResolved() {
    return !members.containsKey(NONE);
  }

  Collection<Member> members() {
    return members.values();
  }

  void whenChanged(Runnable listener) {
    whenChanged = listener;
  }

  private synchronized void update(List<InetAddress> all) {
    if (following.isDisposed()) {
      return;
    }
    boolean anyV4 = all.stream().anyMatch(Inet4Address.class::isInstance);
    alternatives = all.stream().filter(each -> anyV4 && !(each instanceof Inet4Address)).toList();
    Map<String, Member> before = members;
    Map<String, Member> after = new LinkedHashMap<>();
    all.stream()
        .filter(each -> !anyV4 || each instanceof Inet4Address)
        .distinct()
        .sorted(Comparator.comparing(InetAddress::getAddress, Arrays::compareUnsigned))
        .limit(MOST_ADDRESSES)
        .forEach(each -> keepOrAdd(NetUtil.toAddressString(each), () -> toTry(each), after));
    if (after.isEmpty()) {
      keepOrAdd(NONE, List::of, after);
    }
    if (!after.equals(before)) {
      members = after;
      whenChanged.run();
      before.values().stream()
          .filter(member -> !after.containsKey(member.address()))
          .forEach(gone -> gone.transport().retire());
    }
  }

  private void keepOrAdd(
      String address, Supplier<List<InetAddress>> toTry, Map<String, Member> to) {
    Member known = members.get(address);
    to.put(address, known != null ? known : new Member(url, address, connect.apply(toTry)));
  }

  private List<InetAddress> toTry(InetAddress own) {
    List<InetAddress> others = alternatives;
    return others.isEmpty()
        ? List.of(own)
        : List.of(own, others.get(ThreadLocalRandom.current().nextInt(others.size())));
  }

  @Override
  public synchronized void close() {
    following.dispose();
    members().forEach(member -> member.transport().retire());
  }
}
