package dev.checkgate.group;

import dev.checkgate.core.Deadline;
import dev.checkgate.core.guard.Breaker;
import dev.checkgate.core.guard.Permits;
import java.util.List;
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
    return balancer.pick(members, deadline);
  }

  @Nullable Member pickOtherThan(Member member, Deadline deadline) {
    return Balancer.leastLoaded(members, member, deadline);
  }

  Breaker.Alternative alternativeTo(Member failing) {
    for (Member other : members) {
      if (!other.equals(failing) && other.isDoingWell()) {
        return Breaker.Alternative.ANOTHER_VALIDATOR;
      }
    }
    return permits().isClearingBacklog()
        ? Breaker.Alternative.LOWER_LIMIT
        : Breaker.Alternative.NONE;
  }

  RetryBudget retryBudget() {
    return shared.retryBudget;
  }
}
