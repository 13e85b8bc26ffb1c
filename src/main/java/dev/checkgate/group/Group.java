package dev.checkgate.group;

import dev.checkgate.admission.Permits;
import dev.checkgate.admission.WaitQueue;
import java.util.List;

/**
 * The validators of one route, and all that is known about them. It outlives any list of stages.
 */
public final class Group {
  private final Permits permits;
  private final WaitQueue queue;
  private final RetryBudget retryBudget = new RetryBudget();
  private volatile List<Member> members = List.of();

  public Group(Permits permits) {
    this.permits = permits;
    this.queue = new WaitQueue(permits);
  }

  public Permits permits() {
    return permits;
  }

  public WaitQueue queue() {
    return queue;
  }

  public List<Member> members() {
    return members;
  }

  public void setMembers(List<Member> current) {
    members = List.copyOf(current);
  }

  public long resends() {
    return retryBudget.resends();
  }

  RetryBudget retryBudget() {
    return retryBudget;
  }
}
