package dev.checkgate.check;

import dev.checkgate.core.Deadline;
import reactor.core.publisher.Mono;

/** One stage on the way of a check. A policy is a checker that wraps the next one. */
@FunctionalInterface
public interface Checker {

  /**
   * Emits exactly one outcome. Refusals are values, so an error signal is a bug. Cancelling means
   * that the caller left.
   *
   * <p>The result is to be subscribed to at once, and only once. The call, the subscription and the
   * outcome all run on the call's {@link Deadline#scheduler()}.
   */
  Mono<Outcome> check(Call call);
}
