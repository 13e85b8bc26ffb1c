package dev.checkgate.group;

import dev.checkgate.check.Response;
import dev.checkgate.check.Transport;
import dev.checkgate.core.Health;
import dev.checkgate.core.Latency;
import dev.checkgate.core.guard.Breaker;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** One validator of a group, which is one address of one URL, and what its calls have shown. */
public final class Member {
  // The weight of one call in the share of successes. A failure weighs more, because the answers to
  // earlier calls go on arriving after a validator has begun to fail.
  private static final double SUCCESS_WEIGHT = 0.1;
  private static final double FAILURE_WEIGHT = 0.3;

  /** What the members of one URL have in common. */
  record Shared(String name, AnswerCounts answers, Pause pause) {
    Shared(String name) {
      this(name, new AnswerCounts(), new Pause());
    }
  }

  private final Shared url;
  private final Pause ownPause = new Pause();
  private final String address;
  private final Transport transport;
  final Breaker breaker;

  private final AtomicInteger outstanding = new AtomicInteger();
  private final Map<Health, LongAdder> ended = new EnumMap<>(Health.class);

  // Moving averages. Loops that update one at the same moment may lose a sample, which does no
  // harm.
  private final Latency latency = new Latency();
  private volatile double answeredAmong;
  private volatile double success = 1;

  /**
   * @param name the URL without its query
   * @param address the IP address, or empty while the host name has none
   */
  public Member(String name, String address, Transport transport) {
    this(new Shared(name), address, transport);
  }

  Member(Shared url, String address, Transport transport) {
    this.url = url;
    this.address = address;
    this.transport = transport;
    this.breaker = new Breaker(describe(url.name(), address));
    for (Health health : EnumSet.complementOf(EnumSet.of(Health.UNKNOWN))) {
      ended.put(health, new LongAdder());
    }
  }

  public String name() {
    return url.name();
  }

  /** Those of every address of its URL. */
  public AnswerCounts answers() {
    return url.answers();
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
    return outstanding.get();
  }

  /** A moving average over healthy answers; zero before the first. */
  public long latencyNanos() {
    return latency.mean();
  }

  /** How many calls have said something of it so far, by what they said. */
  public Map<Health, Long> calls() {
    Map<Health, Long> counts = new EnumMap<>(Health.class);
    ended.forEach((health, count) -> counts.put(health, count.sum()));
    return counts;
  }

  /** The share of its last few calls that got a healthy answer. */
  double success() {
    return success;
  }

  boolean isDoingWell() {
    return success > 0.5 && isUp();
  }

  /** How many calls at a time it would answer in this time, even if every one had to queue. */
  double fittingCalls(double nanos) {
    long slowAnswer = latency.plusDeviations(2);
    return slowAnswer == 0 ? 0 : answeredAmong * nanos / slowAnswer;
  }

  /** Returns how many calls are now outstanding. */
  int begin() {
    return outstanding.incrementAndGet();
  }

  /** Ends a call that began as one of so many. A trial's result stands for all before it. */
  void end(Health health, long nanos, int among, boolean trial) {
    outstanding.decrementAndGet();

    if (health == Health.HEALTHY) {
      // Over about one round trip.
      double weight = latency.mean() == 0 ? 1 : 1.0 / (among + 4);
      double before = answeredAmong;
      answeredAmong = before + weight * (among - before);
      latency.add(Math.max(1, nanos), weight);
    }
    if (health != Health.UNKNOWN) {
      Objects.requireNonNull(ended.get(health)).increment();
      boolean healthy = health == Health.HEALTHY;
      double weight = trial ? 1 : healthy ? SUCCESS_WEIGHT : FAILURE_WEIGHT;
      double before = success;
      success = before + weight * ((healthy ? 1 : 0) - before);
    }
  }

  /** A 429 is about the gateway's quota at every address, and a 503 about one server. */
  void heed(Response answer, long now, long maxPause) {
    if (answer.status() == 429 || answer.status() == 503) {
      (answer.status() == 429 ? url.pause() : ownPause).heed(answer, now, maxPause);
    }
  }

  long pauseLeft(long now, long maxPause) {
    return Math.max(url.pause().left(now, maxPause), ownPause.left(now, maxPause));
  }

  private static String describe(String name, String address) {
    return name.contains(address) ? name : name + " at " + address;
  }

  @Override
  public String toString() {
    return describe(name(), address);
  }
}
