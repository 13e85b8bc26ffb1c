package dev.checkgate.check;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** What the stages that keep count of calls share. */
public final class Outcomes {
  private Outcomes() {}

  /**
   * Runs the action exactly once: with the outcome before that goes on, or with null if the call is
   * cancelled or fails. To be called anew for each subscription.
   */
  public static Mono<Outcome> whenEnded(Mono<Outcome> call, Consumer<@Nullable Outcome> action) {
    var ended = new AtomicBoolean();
    Consumer<@Nullable Outcome> once =
        outcome -> {
          if (ended.compareAndSet(false, true)) {
            action.accept(outcome);
          }
        };
    return call.doOnNext(once).doFinally(signal -> once.accept(null));
  }
}
