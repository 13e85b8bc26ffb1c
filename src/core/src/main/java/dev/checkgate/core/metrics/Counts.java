package dev.checkgate.core.metrics;

import java.util.concurrent.atomic.AtomicLongArray;

/** Counts checks by result. The counts only rise. */
public final class Counts {
  private final AtomicLongArray counts = new AtomicLongArray(Result.ALL.size());

  public void add(Result result) {
    counts.incrementAndGet(result.index());
  }

  public long of(Result result) {
    return counts.get(result.index());
  }
}
