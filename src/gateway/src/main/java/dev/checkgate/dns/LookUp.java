package dev.checkgate.dns;

import io.netty.handler.codec.dns.DnsRecordType;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What one look-up of a host found.
 *
 * @param unknown the kinds of address about which it learnt nothing, because their queries failed
 */
record LookUp(List<InetAddress> addresses, Set<DnsRecordType> unknown) {
  static final LookUp FAILED = new LookUp(List.of(), Set.of(DnsRecordType.A, DnsRecordType.AAAA));

  static DnsRecordType kindOf(InetAddress address) {
    return address instanceof Inet4Address ? DnsRecordType.A : DnsRecordType.AAAA;
  }

  /** Adds the earlier addresses of the unknown kinds. */
  LookUp keeping(LookUp earlier) {
    Stream<InetAddress> kept =
        earlier.addresses.stream().filter(address -> unknown.contains(kindOf(address)));
    return new LookUp(Stream.concat(addresses.stream(), kept).toList(), unknown);
  }

  /** The rest of a sentence about the host; empty if all is well. */
  String trouble() {
    if (addresses.isEmpty()) {
      return unknown.isEmpty() ? "has no address" : "does not resolve, because DNS gives no answer";
    }
    return addresses.stream().map(LookUp::kindOf).anyMatch(unknown::contains)
        ? "does not resolve, because DNS gives no answer. Its earlier addresses stay in use"
        : "";
  }
}
