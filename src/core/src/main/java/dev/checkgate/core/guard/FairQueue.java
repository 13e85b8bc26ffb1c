package dev.checkgate.core.guard;

import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The order in which waiting checks get permits: by priority, and then the caller who has held
 * permits for the least time. It knows no clock and no thread, and is not thread-safe.
 *
 * <p>One caller's burst is served in order. Once its checks wait in vain, the newest goes first:
 * not all can be served, and that one has the most time left.
 *
 * @param <W> a waiting check
 */
final class FairQueue<W> {
  /** The weight of one check in the mean time that a caller holds a permit. */
  private static final double WEIGHT = 0.1;

  /** A lane is being shed while over a tenth of its last 20 or so waits ended in a refusal. */
  private static final double SHED = 0.1;

  private static final double REFUSAL_WEIGHT = 0.05;

  /** A caller's checks of one priority. */
  final class Lane extends FairShares.Account {
    final OwnTimeouts.Run timeouts = new OwnTimeouts.Run();

    private final PriorityClass home;
    private final long number = lanes++;

    /** Oldest first. */
    private final ArrayDeque<W> waiting = new ArrayDeque<>(1);

    private long refusedIn = -1;
    private double refusedShare;
    private double meanHold;

    private Lane(PriorityClass home, String caller) {
      super(caller);
      this.home = home;
    }

    private boolean isShed() {
      return refusedShare > SHED;
    }

    private boolean isNewestFirst() {
      return refusedIn == overloads;
    }
  }

  private final class PriorityClass {
    long loans;
    final FairShares<Lane> shares = new FairShares<>(caller -> new Lane(this, caller));

    /** The lanes with a check waiting, the next one first. */
    final NavigableSet<Lane> backlog =
        new TreeSet<>(
            Comparator.<Lane>comparingDouble(lane -> lane.used)
                .thenComparingLong(lane -> lane.number));
  }

  /** A permit that a check holds, and what its caller was charged in advance. */
  final class Hold {
    final Lane lane;
    private final double charged;

    private Hold(Lane lane, double charged) {
      this.lane = lane;
      this.charged = charged;
    }
  }

  private final List<PriorityClass> classes =
      Stream.of(Priority.values()).map(each -> new PriorityClass()).toList();
  private long lanes;
  private int waiting;
  private long overloads;
  private boolean overloaded;

  int waiting() {
    return waiting;
  }

  /** Whether a check has waited in vain since {@link #endOverload}. */
  boolean isOverloaded() {
    return overloaded;
  }

  void endOverload() {
    overloads++;
    classes.forEach(each -> each.loans = 0);
    overloaded = false;
  }

  /** Adds a check, and returns its lane. */
  Lane enter(Standing standing, W check) {
    Lane lane = classOf(standing).shares.open(callerOf(standing));
    if (lane.waiting.isEmpty()) {
      lane.home.shares.raiseToFloor(lane);
      lane.home.backlog.add(lane);
    }
    lane.waiting.addLast(check);
    waiting++;
    return lane;
  }

  /** Takes out the check whose turn it is. One must be waiting. */
  W removeFirst() {
    for (PriorityClass each : classes) {
      if (!each.backlog.isEmpty()) {
        Lane lane = each.backlog.first();
        lane.refusedShare -= REFUSAL_WEIGHT * lane.refusedShare;
        each.loans += lane.isShed() ? 1 : 0;
        above(lane).forEach(better -> better.loans++);
        return taken(
            lane, lane.isNewestFirst() ? lane.waiting.removeLast() : lane.waiting.removeFirst());
      }
    }
    throw new NoSuchElementException();
  }

  /** Takes out the check whose turn would come last, to be refused. */
  @Nullable W pollLast() {
    for (int i = classes.size() - 1; i >= 0; i--) {
      if (!classes.get(i).backlog.isEmpty()) {
        Lane lane = classes.get(i).backlog.last();
        W last = lane.isNewestFirst() ? lane.waiting.removeFirst() : lane.waiting.removeLast();
        noteRefusal(lane);
        return taken(lane, last);
      }
    }
    return null;
  }

  /** Takes a check out of its turn. Returns false if it had already been taken out. */
  boolean remove(Lane lane, W check) {
    boolean removed = lane.waiting.remove(check);
    if (removed) {
      taken(lane, check);
    }
    return removed;
  }

  void noteRefusal(Lane lane) {
    lane.refusedIn = overloads;
    lane.refusedShare += REFUSAL_WEIGHT * (1 - lane.refusedShare);
    overloaded = true;
  }

  /**
   * Whether a check that has waited in vain may go over the limit. A cut of the limit stops all
   * permits for a moment, though checks that rank lower hold many. So each permit given to a lower
   * class, or to a caller who is being shed, earns a class one loan. The next permit to come free
   * repays it.
   *
   * @param most how many loans may be saved up
   */
  boolean tryBorrow(Lane lane, int most) {
    PriorityClass own = lane.home;
    own.loans = Math.min(own.loans, most);
    boolean allowed = own.loans > 0 && !lane.isShed() && !isShutOut(lane);
    own.loans -= allowed ? 1 : 0;
    return allowed;
  }

  /** Whether a better class is being shed, so that no permit will be left for this one. */
  boolean isShutOut(Lane lane) {
    for (PriorityClass better : above(lane)) {
      if (!better.backlog.isEmpty() && better.backlog.last().isShed()) {
        return true;
      }
    }
    return false;
  }

  private List<PriorityClass> above(Lane lane) {
    return classes.subList(0, classes.indexOf(lane.home));
  }

  /**
   * Notes that a check has a permit, whether or not it waited. It must be released exactly once.
   *
   * @param usualSeconds how long any caller's call takes
   */
  Hold hold(Standing standing, double usualSeconds) {
    Lane lane = classOf(standing).shares.open(callerOf(standing));
    // In advance, or one caller would get every permit until its first check ended.
    double expected = lane.meanHold > 0 ? lane.meanHold : usualSeconds;
    reorder(lane, () -> lane.home.shares.charge(lane, expected, usualSeconds));
    return new Hold(lane, expected);
  }

  void release(Hold hold, double seconds) {
    Lane lane = hold.lane;
    reorder(lane, () -> lane.used += seconds - hold.charged);
    lane.meanHold += (lane.meanHold == 0 ? 1 : WEIGHT) * (seconds - lane.meanHold);

    lane.home.shares.close(lane);
  }

  /** How many callers it remembers. */
  int callers() {
    return classes.stream().mapToInt(each -> each.shares.size()).sum();
  }

  private void reorder(Lane lane, Runnable change) {
    boolean listed = !lane.waiting.isEmpty() && lane.home.backlog.remove(lane);
    change.run();
    if (listed) {
      lane.home.backlog.add(lane);
    }
  }

  private W taken(Lane lane, W check) {
    waiting--;
    if (lane.waiting.isEmpty()) {
      lane.home.backlog.remove(lane);
    }
    lane.home.shares.close(lane);
    return check;
  }

  @SuppressWarnings("EnumOrdinal") // The order is the point of that enum.
  private PriorityClass classOf(Standing standing) {
    return classes.get(standing.priority().ordinal());
  }

  private static String callerOf(Standing standing) {
    return Objects.requireNonNullElse(standing.caller(), "");
  }
}
