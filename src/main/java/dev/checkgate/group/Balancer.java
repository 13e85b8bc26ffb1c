package dev.checkgate.group;

import dev.checkgate.check.Deadline;
import dev.checkgate.check.Serializer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Picks the validator for each attempt. It takes the one with the lowest {@link MemberStats#cost},
 * with two exceptions:
 *
 * <ul>
 *   <li>One that has had more than an even share yields to any that has had less and has room. A
 *       quick answer may be a wrong one, so speed alone must not attract checks.
 *   <li>One that gets no calls is probed with a check now and then, or it could never recover.
 * </ul>
 *
 * <p>It reads the figures without a lock, so a pick may miss those that other loops have just made.
 */
final class Balancer {
  /** A probe of a failing validator risks a check, so one is allowed for every so many checks. */
  private static final int CHECKS_PER_PROBE = 25;

  private static final int MOST_PROBES_SAVED = 4;

  private final Group group;
  private final Serializer updates = new Serializer();

  private int checksSaved = MOST_PROBES_SAVED * CHECKS_PER_PROBE;

  Balancer(Group group) {
    this.group = group;
  }

  /** For a first attempt. Returns null if every breaker is open and none is due a trial. */
  @Nullable Member pick(Deadline deadline) {
    long now = deadline.now();
    List<Member> members = group.members();
    if (anyIsDue(members, now)) {
      // In turn, or every loop would send the same probe.
      return updates
          .callNow(() -> Optional.ofNullable(pickOrProbe(members, deadline, now)))
          .orElse(null);
    }
    Member best = best(members, null, deadline);
    updates.execute(
        () -> {
          saveCheck();
          book(members, best, now);
        });
    return best;
  }

  private @Nullable Member pickOrProbe(List<Member> members, Deadline deadline, long now) {
    saveCheck();
    Member best = best(members, null, deadline);
    Member probed = dueAProbe(members, best, now);
    Member chosen = probed != null ? probed : best;
    book(members, chosen, now);
    return chosen;
  }

  private void saveCheck() {
    checksSaved = Math.min(checksSaved + 1, MOST_PROBES_SAVED * CHECKS_PER_PROBE);
  }

  /**
   * For a resend or a hedge, which is never used as a probe. Returns null if no other validator is
   * up.
   */
  @Nullable Member pickOtherThan(Member failed, Deadline deadline) {
    return best(group.members(), failed, deadline);
  }

  private static @Nullable Member best(
      List<Member> members, @Nullable Member avoid, Deadline deadline) {
    long slowest = 1;
    for (Member member : members) {
      slowest = Math.max(slowest, member.latencyNanos());
    }
    Member cheapest = null;
    Member cheapestOwed = null;
    for (Member member : members) {
      if (member.isUp() && !member.equals(avoid)) {
        cheapest = cheaper(cheapest, member, slowest);
        if (member.stats.isOwedCalls() && member.stats.hasRoom(deadline.timeoutNanos())) {
          cheapestOwed = cheaper(cheapestOwed, member, slowest);
        }
      }
    }
    return cheapest != null && cheapestOwed != null && cheapest.stats.hasHadItsShare()
        ? cheapestOwed
        : cheapest;
  }

  private static Member cheaper(@Nullable Member one, Member other, long unknownLatency) {
    return one == null || other.stats.cost(unknownLatency) < one.stats.cost(unknownLatency)
        ? other
        : one;
  }

  /** Of those that are due a probe, the one that has gone longest without a call. */
  private @Nullable Member dueAProbe(List<Member> members, @Nullable Member best, long now) {
    // With no better place for the check, a probe risks nothing.
    boolean risky = best != null && best.isDoingWell();
    boolean mayRisk = !risky || checksSaved >= CHECKS_PER_PROBE;
    Member chosen = null;
    for (Member member : members) {
      if (isDue(member, now)
          && (mayRisk || member.isDoingWell())
          && (chosen == null || member.stats.lastPickedAt() < chosen.stats.lastPickedAt())) {
        chosen = member;
      }
    }
    if (chosen != null && risky && !chosen.isDoingWell()) {
      checksSaved -= CHECKS_PER_PROBE;
    }
    return chosen;
  }

  private static boolean anyIsDue(List<Member> members, long now) {
    for (Member member : members) {
      if (isDue(member, now)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isDue(Member member, long now) {
    return member.isUp() ? member.stats.isDueAProbe(now) : member.breaker.isDueATrial(now);
  }

  private static void book(List<Member> members, @Nullable Member chosen, long now) {
    if (chosen == null) {
      return;
    }
    int up = 0;
    for (Member member : members) {
      up += member.isUp() ? 1 : 0;
    }
    for (Member member : members) {
      if (member.isUp()) {
        member.stats.addCredit(1.0 / Math.max(1, up));
      }
    }
    chosen.stats.picked(now);
  }
}
