package dev.checkgate.status;

import dev.checkgate.core.Health;
import dev.checkgate.group.Member;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows one validator from sample to sample. */
final class ValidatorWatch {
  /** A breaker that closes sooner may open again at once, so its failures still count. */
  private static final int OUTAGE_SAMPLES = 5;

  private final Member member;
  // The balancer gives a failing validator few calls, so this reaches further back than a route's.
  private final Window<Health> window = Window.ofAtLeast(30, 300);
  private final Differences<Health> ended;
  private long samplesDown;
  private @Nullable Double lastCallAt;
  private double lastFailureAt = Double.NEGATIVE_INFINITY;

  ValidatorWatch(Member member) {
    this.member = member;
    this.ended = new Differences<>(member::calls);
  }

  /**
   * @param routeSeconds how far back its route's window reaches
   */
  Validator sample(
      String label, Tick tick, Validator.Demand demand, boolean paused, double routeSeconds) {
    boolean up = member.isUp();
    Counts<Health> fresh = ended.take(tick);
    if (fresh.total() > 0) {
      lastCallAt = tick.uptime();
    }
    if (fresh.sum(Validator::isFailure) > 0) {
      lastFailureAt = tick.uptime();
    }
    boolean recovered = up && samplesDown >= OUTAGE_SAMPLES;
    if (recovered || (up && demand == Validator.Demand.NONE)) {
      window.clear();
    }
    samplesDown = up ? 0 : samplesDown + 1;
    window.add(fresh);
    Counts<Health> calls = window.sum();
    boolean timed = calls.sum(health -> health == Health.HEALTHY || health == Health.TIMED_OUT) > 0;
    return new Validator(
        member.toString(),
        label,
        paused ? Validator.State.PAUSED : Validator.State.of(up, calls, window.isSilent(), demand),
        !up,
        tick.uptime() - lastFailureAt <= routeSeconds,
        calls.total(),
        calls.sum(Validator::isFailure),
        member.outstanding(),
        timed ? Math.round(member.latencyNanos() / 1e6) : null,
        lastCallAt);
  }

  /** Names each by host and port, with its address or its whole URL if that is not enough. */
  static List<String> labels(List<Member> members) {
    Function<Member, String> host = member -> member.name().replaceFirst("\\w+://([^/]*).*", "$1");
    return Stream.of(host, member -> host.apply(member) + " at " + member.address())
        .map(label -> members.stream().map(label).toList())
        .filter(labels -> Set.copyOf(labels).size() == labels.size())
        .findFirst()
        .orElseGet(() -> members.stream().map(Member::toString).toList());
  }
}
