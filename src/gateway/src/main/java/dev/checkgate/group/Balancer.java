package dev.checkgate.group;

import dev.checkgate.core.Deadline;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Picks the validator for each attempt, without a lock. Validators take turns, and one that fails
 * gets fewer. One that has no room misses its turn, and if none has any, the least loaded takes the
 * check.
 *
 * <p>Least-loaded alone would give most checks to a badly deployed replica, whose wrong answers are
 * quick. Turns alone would overload a small validator beside a large one.
 */
final class Balancer {
  /** Of an even share. It lets a failing validator show that it has recovered. */
  private static final double LEAST_WEIGHT = 0.04;

  /** A validator has room while its slower answers would still take less of the timeout. */
  private static final double ROOM = 0.97;

  /** Above this share of successes, failures are taken for chance. */
  private static final double WELL = 0.75;

  /** Room beyond what it has shown, so that it can show more. */
  private static final int SPARE_CALLS = 2;

  /** Its multiples, as fractions of a long's range, are spread evenly however few they are. */
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final AtomicLong turns = new AtomicLong();

  /** For a first attempt. Returns null if every breaker is open and none is due a trial. */
  @Nullable Member pick(List<Member> members, Deadline deadline) {
    long now = deadline.now();
    Member due = nextInTurn(members, now);
    // A trial must go ahead, and nothing is known of a validator that has yet to answer.
    if (due == null
        || members.size() == 1
        || !due.isUp()
        || due.latencyNanos() == 0
        || load(due, deadline) <= 1) {
      return due;
    }
    for (int i = 0; i < members.size(); i++) {
      Member next = nextInTurn(members, now);
      if (next != null && next.isDoingWell() && load(next, deadline) <= 1) {
        return next;
      }
    }
    return leastLoaded(members, null, deadline);
  }

  private @Nullable Member nextInTurn(List<Member> members, long now) {
    double total = 0;
    for (Member member : members) {
      total += member.breaker.takesCalls(now) ? weight(member) : 0;
    }
    double point = total * (turns.getAndAdd(GOLDEN_RATIO) >>> 11) / (1L << 53);
    Member due = null;
    for (Member member : members) {
      if (point >= 0 && member.breaker.takesCalls(now)) {
        point -= weight(member);
        due = member;
      }
    }
    return due;
  }

  /**
   * Also for a resend or a hedge, which is never a trial. Returns null if no other validator is up.
   */
  static @Nullable Member leastLoaded(
      List<Member> members, @Nullable Member except, Deadline deadline) {
    Member best = null;
    double least = Double.POSITIVE_INFINITY;
    for (Member member : members) {
      double load = (1 + load(member, deadline)) / weight(member);
      if (member.isUp() && !member.equals(except) && load < least) {
        best = member;
        least = load;
      }
    }
    return best;
  }

  private static double weight(Member member) {
    double success = member.isUp() ? Math.min(1, member.success() / WELL) : 0;
    return Math.max(LEAST_WEIGHT, success * success * success);
  }

  /** The share of its room that one more call would fill. */
  private static double load(Member member, Deadline deadline) {
    return (member.outstanding() + 1)
        / (member.fittingCalls(ROOM * deadline.timeoutNanos()) + SPARE_CALLS);
  }
}
