package dev.checkgate.group;

import dev.checkgate.check.Health;
import dev.checkgate.check.Transport;
import java.util.Map;

/** One validator of a group: one address of one URL. */
public final class Member {
  private final String name;
  private final String address;
  private final Transport transport;
  final Breaker breaker;
  final HangDetector hangs = new HangDetector();
  final MemberStats stats = new MemberStats();

  /**
   * @param name the URL without its query
   * @param address the IP address, or empty while the host name has none
   */
  public Member(String name, String address, Transport transport) {
    this.name = name;
    this.address = address;
    this.transport = transport;
    this.breaker = new Breaker(name);
  }

  public String name() {
    return name;
  }

  public String address() {
    return address;
  }

  public Transport transport() {
    return transport;
  }

  /** Whether its breaker is closed. */
  public boolean isUp() {
    return breaker.isClosed();
  }

  public int outstanding() {
    return stats.outstanding();
  }

  /** A moving average over answers and timeouts; zero before the first. */
  public long latencyNanos() {
    return stats.latencyNanos();
  }

  /** How many calls have ended so far, by what they said of it. All are read at one moment. */
  public Map<Health, Long> calls() {
    return stats.ended();
  }

  boolean isDoingWell() {
    return stats.isSucceeding() && isUp();
  }

  @Override
  public String toString() {
    return name.contains(address) ? name : name + " at " + address;
  }
}
