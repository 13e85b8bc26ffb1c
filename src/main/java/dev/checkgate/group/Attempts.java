package dev.checkgate.group;

import dev.checkgate.check.Outcome;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** What the stages that keep count of attempts share. */
final class Attempts {
  private Attempts() {}

  /**
   * Runs the action exactly once: with the outcome before that goes on, or with null if the attempt
   * is cancelled or fails. To be called anew for each subscription.
   */
  static Mono<Outcome> whenEnded(Mono<Outcome> attempt, Consumer<@Nullable Outcome> action) {
    var ended = new AtomicBoolean();
    Consumer<@Nullable Outcome> once =
        outcome -> {
          if (ended.compareAndSet(false, true)) {
            action.accept(outcome);
          }
        };
    return attempt.doOnNext(once).doFinally(signal -> once.accept(null));
  }
}
