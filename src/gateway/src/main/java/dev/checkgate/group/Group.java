package dev.checkgate.group;

import dev.checkgate.check.Outcome;
import dev.checkgate.check.Protocol;
import dev.checkgate.check.Response;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.guard.Breaker;
import dev.checkgate.core.guard.Permits;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The validators of one route, and all that is known about them. */
public final class Group {
  /** What is known of a route's validators as a whole. It outlives a change to the list of them. */
  public static final class Shared {
    private final Permits permits;

    private final LongAdder resends = new LongAdder();
    private final RetryBudget retryBudget = new RetryBudget();
    private final Hedging hedging = new Hedging();

    public Shared(Permits permits) {
      this.permits = permits;
    }
  }

  private final Shared shared;
  private final Balancer balancer = new Balancer();
  private volatile List<Member> members = List.of();

  private volatile long maxPause;
  private volatile boolean backed;
  private List<Discovery> sources = List.of();

  public Group(Shared shared) {
    this.shared = shared;
  }

  public Permits permits() {
    return shared.permits;
  }

  public List<Member> members() {
    return members;
  }

  public void setMembers(List<Member> current) {
    members = List.copyOf(current);
  }

  /** Takes its members from these URLs alone, now and as their addresses change. */
  public synchronized void follow(List<Discovery> urls, Runnable whenChanged) {
    sources = urls;
    for (Discovery url : urls) {
      url.whenChanged(
          () -> {
            gatherMembers();
            whenChanged.run();
          });
    }
    gatherMembers();
  }

  private synchronized void gatherMembers() {
    setMembers(sources.stream().flatMap(url -> url.members().stream()).toList());
  }

  /** Sets the longest pause that a validator may ask for. With zero, it may not. */
  public void setMaxPause(Duration most) {
    maxPause = most.toNanos();
  }

  public void setBacked(boolean hasBackup) {
    backed = hasBackup;
  }

  /** The nanoseconds until this member may be called again. */
  public long pauseLeft(Member member, long now) {
    return maxPause == 0 ? 0 : member.pauseLeft(now, maxPause);
  }

  /** The answers of each URL, by its name. */
  public Map<String, AnswerCounts> answers() {
    Map<String, AnswerCounts> byUrl = new HashMap<>();
    members.forEach(member -> byUrl.put(member.name(), member.answers()));
    return byUrl;
  }

  void noteAnswer(Member member, Response answer, Protocol protocol, long now) {
    member.answers().add(protocol.statusOf(answer));
    if (maxPause > 0) {
      member.heed(answer, now, maxPause);
    }
  }

  /** Why no member takes a check. */
  Outcome.Refused unavailable(long now) {
    OptionalLong nanos =
        members.stream().mapToLong(member -> pauseLeft(member, now)).filter(left -> left > 0).min();
    return nanos.isEmpty()
        ? Outcome.refusal(Cause.BREAKER_OPEN)
        : Outcome.refusal(Cause.PAUSED).retryIn((long) Math.ceil(nanos.getAsLong() / 1e9));
  }

  private List<Member> unpaused(Deadline deadline) {
    if (maxPause == 0) {
      return members;
    }
    long now = deadline.now();
    return members.stream().filter(member -> pauseLeft(member, now) == 0).toList();
  }

  public long resends() {
    return shared.resends.sum();
  }

  void countResend() {
    shared.resends.increment();
  }

  public Hedging hedging() {
    return shared.hedging;
  }

  @Nullable Member pick(Deadline deadline) {
    return balancer.pick(unpaused(deadline), deadline);
  }

  @Nullable Member pickOtherThan(Member member, Deadline deadline) {
    return Balancer.leastLoaded(unpaused(deadline), member, deadline);
  }

  Breaker.Alternative alternativeTo(Member failing) {
    for (Member other : members) {
      if (!other.equals(failing) && other.isDoingWell()) {
        return Breaker.Alternative.ANOTHER_VALIDATOR;
      }
    }
    // Not while the breaker is closed, which must open no sooner for there being a backup.
    if (backed && !failing.isUp()) {
      return Breaker.Alternative.BACKUP;
    }
    return permits().isClearingBacklog()
        ? Breaker.Alternative.LOWER_LIMIT
        : Breaker.Alternative.NONE;
  }

  RetryBudget retryBudget() {
    return shared.retryBudget;
  }
}
