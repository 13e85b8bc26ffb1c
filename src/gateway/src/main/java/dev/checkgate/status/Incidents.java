package dev.checkgate.status;

import static java.util.Comparator.comparingLong;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One route's verdicts of trouble in the last 15 minutes, for someone who comes late. */
final class Incidents {
  static final int MOST = 10;

  /** A headline that returns within this time is the same incident. */
  private static final int LULL_SECONDS = 10;

  /**
   * @param from the uptime at which the verdict was first given
   * @param verdict as it was when checks were last lost
   * @param lost the checks that were not on time while it stood
   */
  record Incident(double from, double until, Verdict verdict, long lost) {}

  /** The latest to end comes first. */
  private final List<Incident> all = new ArrayList<>();

  /** Notes a sample's verdict, and the checks that were lost since the sample before. */
  void add(double now, Verdict verdict, long lost) {
    all.removeIf(incident -> incident.until() <= now - History.SECONDS);
    if (!verdict.kind().isTrouble()) {
      return;
    }
    for (int i = 0; i < all.size(); i++) {
      Incident known = all.get(i);
      if (known.verdict().headline().equals(verdict.headline())
          && now - known.until() <= LULL_SECONDS) {
        Verdict kept = lost > 0 ? verdict : known.verdict();
        all.remove(i);
        all.add(0, new Incident(known.from(), now, kept, known.lost() + lost));
        return;
      }
    }
    if (all.size() == MOST) {
      // By age, a run of blips would push out the outage.
      all.remove(
          Collections.min(all, comparingLong(Incident::lost).thenComparingDouble(Incident::until)));
    }
    all.add(0, new Incident(now, now, verdict, lost));
  }

  List<Incident> list() {
    return List.copyOf(all);
  }
}
