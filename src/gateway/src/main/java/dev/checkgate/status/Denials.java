package dev.checkgate.status;

import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Watches for a route whose validators give nothing but denials, as they do for a wrong key. */
final class Denials {
  private static final Set<String> STATUSES = Set.of("401", "403");

  /** More than one visitor who is not signed in would get. */
  private static final int FEWEST = 20;

  private final SortedSet<String> seen = new TreeSet<>();
  private long inARow;

  /** Whole samples count, because among thousands of checks a run of denials may be chance. */
  void add(Counts<String> answers) {
    if (STATUSES.containsAll(answers.each().keySet())) {
      inARow += answers.total();
      seen.addAll(answers.each().keySet());
    } else {
      inARow = 0;
      seen.clear();
    }
  }

  /** Empty while there are too few. */
  Optional<String> explanation() {
    return inARow < FEWEST
        ? Optional.empty()
        : Optional.of(
            "All recent answers are "
                + String.join(" or ", seen)
                + ". If the checks are good, a key may be wrong or expired.");
  }
}
