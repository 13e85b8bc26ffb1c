package dev.checkgate.core.guard;

import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Whether a check has others to make way for. It takes no lock, because a lost note does no harm.
 */
final class Rivals {
  private static final long ACTIVE_NANOS = Duration.ofSeconds(10).toNanos();

  /** Those who have sent a check count as active for a while. */
  private static final class Activity {
    private volatile long until = Long.MIN_VALUE;

    void note(long now) {
      // Most checks only read, so that threads do not fight over it.
      if (until < now + ACTIVE_NANOS * 9 / 10) {
        until = now + ACTIVE_NANOS;
      }
    }

    boolean isOn(long now) {
      return now < until;
    }
  }

  private final Activity critical = new Activity();
  private final Activity normal = new Activity();
  private final Activity anyCaller = new Activity();
  private final Activity severalCallers = new Activity();
  private volatile @Nullable String lastCaller;

  /** Notes a check, and returns whether a better class or another caller has lately sent one. */
  boolean outrank(Standing check, long now) {
    if (check.priority() == Priority.SHEDDABLE) {
      return critical.isOn(now) || normal.isOn(now) || hasCompany(check, now);
    }
    if (check.priority() == Priority.NORMAL) {
      normal.note(now);
      return critical.isOn(now) || hasCompany(check, now);
    }
    critical.note(now);
    return hasCompany(check, now);
  }

  private boolean hasCompany(Standing check, long now) {
    String caller = check.caller();
    if (caller == null) {
      return false;
    }
    if (!caller.equals(lastCaller)) {
      lastCaller = caller;
      if (anyCaller.isOn(now)) {
        severalCallers.note(now);
      }
    }
    anyCaller.note(now);
    return severalCallers.isOn(now);
  }
}
