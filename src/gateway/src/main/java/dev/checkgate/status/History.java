package dev.checkgate.status;

import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** One route's points of the last 15 minutes. */
final class History {
  static final int SECONDS = 15 * 60;

  /**
   * @param cursor given back, it asks for the points after these
   */
  record Part(String cursor, List<Point> points) {}

  /** Tells its cursors from those of another route, or of an earlier run of the gateway. */
  private final String id = Long.toHexString(ThreadLocalRandom.current().nextLong()) + "-";

  private final ArrayDeque<Point> points = new ArrayDeque<>(SECONDS + 1);
  private long added;

  void add(Point point) {
    points.addLast(point);
    added++;
    while (points.size() > SECONDS || points.getFirst().at() <= point.at() - SECONDS) {
      points.removeFirst();
    }
  }

  /** All points, unless the cursor is one of its own. */
  Part after(String cursor) {
    long known =
        cursor.matches(id + "\\d{1,18}") ? Long.parseLong(cursor.substring(id.length())) : 0;
    long dropped = added - points.size();
    return new Part(id + added, points.stream().skip(Math.max(0, known - dropped)).toList());
  }
}
