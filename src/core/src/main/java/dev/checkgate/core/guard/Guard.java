package dev.checkgate.core.guard;

import dev.checkgate.core.Deadline;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.Standing;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;

/**
 * Admits checks to a validator. Ask for a permit, make the call, and end the permit with what
 * happened:
 *
 * <pre>{@code
 * Mono.usingWhen(
 *     guard.acquire(Deadline.start(scheduler, sla, timeout), Standing.ORDINARY),
 *     permit -> call().doOnNext(answer -> permit.end(healthOf(answer))),
 *     permit -> Mono.fromRunnable(permit::cancel));
 * }</pre>
 *
 * <p>A check first passes the {@link RateLimit}. It then takes one of the {@link Permits}, whose
 * number a {@link dev.checkgate.core.limit.Limit} sets from how earlier calls ended. If none is
 * free it waits briefly, in the order that {@link FairQueue} gives. Whether a validator is worth
 * calling at all is for its {@link Breaker} to say.
 *
 * <p>A guard has no state of its own, so new settings can be a new guard on the same parts.
 *
 * @param rateLimit null if checks have passed it before they come here
 * @param maxWait the longest that a check waits for a permit
 */
public record Guard(@Nullable RateLimit rateLimit, Permits permits, Duration maxWait) {

  /**
   * Emits a permit, at once or later on the deadline's scheduler, or fails with a {@link
   * RefusedException}. Whoever is given a permit must end it, even if it crossed a cancel. So take
   * it straight into {@code usingWhen} or {@code flatMap}.
   */
  public Mono<Permit> acquire(Deadline deadline, Standing standing) {
    return new Mono<>() {
      @Override
      public void subscribe(CoreSubscriber<? super Permit> subscriber) {
        subscriber.onSubscribe(new Acquisition(Guard.this, deadline, standing, subscriber));
      }
    };
  }
}
