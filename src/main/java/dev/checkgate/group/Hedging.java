package dev.checkgate.group;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Serializer;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;

/** What a group knows for hedging: how long its answers take, and when a check was last shed. */
public final class Hedging {
  static final long NEVER = -1;

  /** A call is overdue once it has taken longer than this share of recent answers. */
  private static final double OVERDUE = 0.97;

  private static final int REMEMBERED = 256;

  /** The figures are worked out anew after so many answers. There are none before. */
  private static final int BETWEEN_UPDATES = 32;

  private static final long QUIET_NANOS = SECONDS.toNanos(1);

  private final Serializer updates = new Serializer();
  private final long[] latencies = new long[REMEMBERED];
  private final LongAdder sent = new LongAdder();
  private final LongAdder won = new LongAdder();
  private long answers;
  private volatile long overdueNanos = NEVER;
  private volatile long medianNanos;
  private volatile long quietFrom = Long.MIN_VALUE;

  public long sent() {
    return sent.sum();
  }

  public long won() {
    return won.sum();
  }

  /** A stage that watches the stages below it for refusals that are made to shed load. */
  public Checker watching(Checker next) {
    return call ->
        next.check(call)
            .doOnNext(
                outcome -> {
                  if (outcome instanceof Outcome.Refused refusal && refusal.cause().shedsLoad()) {
                    quietFrom = call.deadline().now() + QUIET_NANOS;
                  }
                });
  }

  boolean isShedding(long now) {
    return now < quietFrom;
  }

  /**
   * When to hedge an attempt; {@link #NEVER} if a second would then more likely be late than not.
   */
  long delayNanos(Attempt attempt) {
    long delay = overdueNanos;
    long left = attempt.call().deadline().budgetAt(attempt.startedAt() + delay);
    return delay < attempt.budgetNanos() && left > medianNanos ? delay : NEVER;
  }

  void addAnswer(long nanos) {
    updates.execute(() -> remember(nanos));
  }

  private void remember(long nanos) {
    latencies[(int) (answers++ % REMEMBERED)] = nanos;
    if (answers % BETWEEN_UPDATES == 0) {
      long[] sorted = Arrays.copyOf(latencies, (int) Math.min(answers, REMEMBERED));
      Arrays.sort(sorted);
      medianNanos = sorted[sorted.length / 2];
      overdueNanos = sorted[(int) (OVERDUE * sorted.length)];
    }
  }

  void countSent() {
    sent.increment();
  }

  void countWon() {
    won.increment();
  }
}
