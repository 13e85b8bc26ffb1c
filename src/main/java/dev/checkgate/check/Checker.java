package dev.checkgate.check;

import reactor.core.publisher.Mono;

/** One stage of the pipeline. A policy is a checker that wraps another. */
@FunctionalInterface
public interface Checker {
  /**
   * Emits exactly one outcome: refusals and failures are values, and an error signal is a bug.
   * Cancelling means that the caller left.
   *
   * <p>This method, the subscription and the outcome all run on the call's {@link Deadline#loop()},
   * and the result is subscribed to once, at once. A stage that waits returns to that loop.
   */
  Mono<Outcome> check(Call call);
}
