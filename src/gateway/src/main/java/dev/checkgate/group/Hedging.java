package dev.checkgate.group;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import java.util.concurrent.atomic.LongAdder;

/**
 * What a group remembers for hedging: when a check was last shed, and the counts for the metrics.
 */
public final class Hedging {
  private static final long QUIET_NANOS = SECONDS.toNanos(1);

  private final LongAdder sent = new LongAdder();
  private final LongAdder won = new LongAdder();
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

  void countSent() {
    sent.increment();
  }

  void countWon() {
    won.increment();
  }
}
