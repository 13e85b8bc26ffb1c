package dev.checkgate.lifecycle;

import java.util.function.Supplier;

/**
 * Notices that the settings files say something new. It compares what they say, not their times, so
 * an edit, a rename, a swapped link and a new optional file all count alike.
 */
final class UpdateWatch {
  private final Supplier<?> read;
  private Object reported;
  private Object lastSeen;

  UpdateWatch(Object atStart, Supplier<?> read) {
    this.read = read;
    this.reported = atStart;
    this.lastSeen = atStart;
  }

  /** Notes what a reload has read, which the files may already no longer say. */
  void noteRead(Object content) {
    reported = content;
  }

  /** Notes that a reload could not read the files. */
  void noteUnreadable(RuntimeException failure) {
    reported = failure.toString();
  }

  /** True once for each change, when it is seen a second time: a file may be half written. */
  boolean poll() {
    Object seen;
    try {
      seen = read.get();
    } catch (RuntimeException unreadable) {
      seen = unreadable.toString();
    }
    boolean settled = seen.equals(lastSeen) && !seen.equals(reported);
    lastSeen = seen;
    reported = settled ? seen : reported;
    return settled;
  }
}
