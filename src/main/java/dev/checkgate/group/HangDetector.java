package dev.checkgate.group;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Notices that a validator answers nobody while every call is cut short before its timeout. */
final class HangDetector {
  private static final int CUT_SHORT_IN_A_ROW = 10;

  /**
   * Enough for a breaker to get its verdicts quickly. They hold no permit once their caller has
   * gone.
   */
  private static final int MOST_PROBES = 8;

  private final AtomicInteger cutShort = new AtomicInteger();
  private final Semaphore probes = new Semaphore(MOST_PROBES);
  private volatile long firstCutShortAt;
  private volatile long connectingNanos;

  void answered() {
    if (cutShort.get() > 0) {
      cutShort.set(0);
    }
  }

  /** How long the last call that was cut short had waited for its connection. */
  long connectingNanos() {
    return connectingNanos;
  }

  void cutShort(long startedAt, long connecting) {
    connectingNanos = connecting;
    if (cutShort.getAndUpdate(count -> Math.min(count + 1, CUT_SHORT_IN_A_ROW)) == 0) {
      firstCutShortAt = startedAt;
    }
  }

  boolean suspectsHang(long now, long timeoutNanos) {
    return cutShort.get() == CUT_SHORT_IN_A_ROW && now - firstCutShortAt > timeoutNanos;
  }

  boolean tryBeginProbe() {
    return probes.tryAcquire();
  }

  void endProbe() {
    probes.release();
  }
}
