package dev.checkgate.core.guard;

import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import java.util.EnumMap;
import java.util.Map;

/**
 * Ranks checks for the stages that refuse at once and so have no queue to put in order. As in the
 * wait queue, priority comes first, and then the caller who has had the least.
 */
public final class Precedence {

  /** The lightest caller is this many classes ahead of the heaviest: less than one. */
  private static final double CALLER_SPAN = 0.8;

  private final double first;
  private final double last;
  private final Map<Priority, FairShares<FairShares.Account>> shares =
      new EnumMap<>(Priority.class);

  /**
   * @param priorities whether checks can have any priority but normal
   * @param callers whether callers are told apart
   */
  public Precedence(boolean priorities, boolean callers) {
    first = (priorities ? 1 : 0) + (callers ? CALLER_SPAN : 0);
    last = priorities ? -1 : 0;
  }

  /** Whether any check can be ahead of another. */
  boolean ranks() {
    return first > last;
  }

  /** By how many classes a check is ahead of a normal one from the heaviest caller. */
  public double ahead(Standing standing) {
    double byPriority =
        switch (standing.priority()) {
          case CRITICAL -> 1;
          case NORMAL -> 0;
          case SHEDDABLE -> -1;
        };
    String caller = standing.caller();
    return caller == null
        ? byPriority
        : byPriority + CALLER_SPAN * (1 - lead(standing.priority(), caller));
  }

  /** From 0 for a check that none can be ahead of, to 1 for one that none can be behind. */
  double behind(Standing standing) {
    return (first - ahead(standing)) / (first - last);
  }

  /** Counts a check against its caller's share. */
  void admitted(Standing standing) {
    String caller = standing.caller();
    if (caller != null) {
      charge(standing.priority(), caller);
    }
  }

  private synchronized double lead(Priority priority, String caller) {
    return sharesOf(priority).lead(caller);
  }

  private synchronized void charge(Priority priority, String caller) {
    var inClass = sharesOf(priority);
    FairShares.Account account = inClass.open(caller);
    inClass.charge(account, 1, 1);
    inClass.close(account);
  }

  private FairShares<FairShares.Account> sharesOf(Priority priority) {
    return shares.computeIfAbsent(priority, absent -> new FairShares<>(FairShares.Account::new));
  }
}
