package dev.checkgate.telemetry;

import dev.checkgate.check.CacheUse;
import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.metrics.Counts;
import dev.checkgate.core.metrics.Result;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Counts one route's checks by result. The counts only rise: the metrics are sums of them, and the
 * status page reads their differences.
 */
public final class Tally {
  /** Hears of each check that is counted, on its event loop. It must not block. */
  @FunctionalInterface
  public interface Observer {
    void counted(Call call, Result result, long elapsedNanos);
  }

  private final Counts counts = new Counts();
  private final Map<CacheUse, LongAdder> cacheUses = new ConcurrentHashMap<>();
  private volatile Observer observer = (call, result, elapsedNanos) -> {};

  public void add(Call call, @Nullable Outcome outcome, long elapsedNanos) {
    Result result = Results.of(call, outcome, elapsedNanos);
    counts.add(result);
    CacheUse use = call.timeline().cacheUse();
    if (use != null) {
      cacheUses.computeIfAbsent(use, first -> new LongAdder()).increment();
    }
    observer.counted(call, result, elapsedNanos);
  }

  public void setObserver(Observer observer) {
    this.observer = observer;
  }

  /** A use that has not occurred has no entry. */
  public Map<CacheUse, Long> cacheUses() {
    Map<CacheUse, Long> sums = new EnumMap<>(CacheUse.class);
    cacheUses.forEach((use, count) -> sums.put(use, count.sum()));
    return sums;
  }

  Counts counts() {
    return counts;
  }

  /** A reader of the checks that end from now on. */
  public Reader reader() {
    var reader = new Reader();
    reader.take();
    return reader;
  }

  /** For one thread at a time. */
  public final class Reader {
    private final long[] seen = new long[Result.ALL.size()];

    private Reader() {}

    /** What was counted since the last call. A result that did not occur has no entry. */
    public Map<Result, Long> take() {
      Map<Result, Long> added = new HashMap<>();
      for (int i = 0; i < seen.length; i++) {
        long count = counts.of(Result.ALL.get(i));
        if (count > seen[i]) {
          added.put(Result.ALL.get(i), count - seen[i]);
          seen[i] = count;
        }
      }
      return added;
    }
  }
}
