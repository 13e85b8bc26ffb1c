package dev.checkgate.group;

import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** Counts a validator's answers by status. */
public final class AnswerCounts {
  /** A status without a label of its own counts under its class. The labels are public. */
  public static final List<String> STATUSES =
      List.of("200", "2xx", "3xx", "401", "403", "404", "429", "4xx", "503", "5xx");

  private static final int[] INDEX_OF_STATUS =
      IntStream.range(0, 600).map(AnswerCounts::indexOf).toArray();

  private final AtomicLongArray counts = new AtomicLongArray(STATUSES.size());

  private static int indexOf(int status) {
    String own = Integer.toString(status);
    return STATUSES.indexOf(STATUSES.contains(own) ? own : Math.max(2, status / 100) + "xx");
  }

  void add(int status) {
    counts.incrementAndGet(INDEX_OF_STATUS[Math.min(599, status)]);
  }

  public long of(String status) {
    return counts.get(STATUSES.indexOf(status));
  }
}
