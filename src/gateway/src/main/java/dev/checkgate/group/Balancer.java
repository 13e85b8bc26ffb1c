package dev.checkgate.group;

import dev.checkgate.core.Deadline;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Picks the validator for each attempt, without a lock. Validators take turns, and one that fails
 * gets fewer. If the one whose turn it is has no room, the least loaded takes the check.
 *
 * <p>Least-loaded alone would give most checks to a badly deployed replica, whose wrong answers are
 * quick. Turns alone would overload a small validator beside a large one.
 */
final class Balancer {
  /** Of an even share. It lets a failing validator show that it has recovered. */
  private static final double LEAST_WEIGHT = 0.04;

  /** A validator has room while its slower answers would still take less of the timeout. */
  private static final double ROOM = 0.93;

  /** Room beyond what it has shown, so that it can show more. */
  private static final int SPARE_CALLS = 2;

  /** Its multiples, as fractions of a long's range, are spread evenly however few they are. */
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final AtomicLong turns = new AtomicLong();

  /** For a first attempt. Returns null if every breaker is open and none is due a trial. */
  @Nullable Member pick(List<Member> members, Deadline deadline) {
    long now = deadline.now();
    Member due = null;
    double total = 0;
    for (Member member : members) {
      total += member.breaker.takesCalls(now) ? weight(member) : 0;
    }
    double point = total * (turns.getAndAdd(GOLDEN_RATIO) >>> 11) / (1L << 53);
    for (Member member : members) {
      if (point >= 0 && member.breaker.takesCalls(now)) {
        point -= weight(member);
        due = member;
      }
    }
    if (due == null || !due.isUp() || load(due, deadline) <= 1) {
      return due;
    }
    return leastLoaded(members, null, deadline);
  }

  /**
   * Also for a resend or a hedge, which is never a trial. Returns null if no other validator is up.
   */
  static @Nullable Member leastLoaded(
      List<Member> members, @Nullable Member except, Deadline deadline) {
    Member best = null;
    double least = Double.POSITIVE_INFINITY;
    for (Member member : members) {
      double load = load(member, deadline) / weight(member);
      if (member.isUp() && !member.equals(except) && load < least) {
        best = member;
        least = load;
      }
    }
    return best;
  }

  private static double weight(Member member) {
    double success = member.isUp() ? member.success() : 0;
    return Math.max(LEAST_WEIGHT, success * success * success);
  }

  /** The share of its room that one more call would fill. */
  private static double load(Member member, Deadline deadline) {
    return (member.outstanding() + 1)
        / (member.fittingCalls(ROOM * deadline.timeoutNanos()) + SPARE_CALLS);
  }
}
