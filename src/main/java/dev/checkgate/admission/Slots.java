package dev.checkgate.admission;

import dev.checkgate.check.Outcome;
import dev.checkgate.check.Throttle;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.reactor.bulkhead.operator.BulkheadOperator;
import java.time.Duration;

/** The bulkhead: one slot for each check that is past the waiting room. */
public final class Slots implements Throttle {
  private final int ceiling;
  private final Bulkhead bulkhead;
  private final BulkheadOperator<Outcome> operator;

  public Slots(int ceiling, boolean adaptive) {
    this.ceiling = ceiling;
    this.bulkhead =
        Bulkhead.of(
            "validators",
            BulkheadConfig.custom()
                .maxConcurrentCalls(ceiling)
                .maxWaitDuration(Duration.ZERO) // Any other value parks the event loop.
                .fairCallHandlingStrategyEnabled(false)
                .writableStackTraceEnabled(false)
                .build());
    this.operator = BulkheadOperator.of(bulkhead);
  }

  public int ceiling() {
    return ceiling;
  }

  public int limit() {
    return ceiling;
  }

  public int inFlight() {
    return ceiling - free();
  }

  int free() {
    return bulkhead.getMetrics().getAvailableConcurrentCalls();
  }

  BulkheadOperator<Outcome> operator() {
    return operator;
  }

  @Override
  public boolean isExhausted() {
    return true;
  }

  @Override
  public void validatorLost(long failingSince, long now) {}

  @Override
  public void serviceResumed(long now) {}
}
