package dev.checkgate.check;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** What the stages that keep count of calls share. */
public final class Outcomes {
  private Outcomes() {}

  /**
   * Runs the action exactly once: with the outcome before that goes on, or with null if the call is
   * cancelled or fails.
   */
  public static Mono<Outcome> whenEnded(Mono<Outcome> call, Consumer<@Nullable Outcome> action) {
    return new MonoOperator<Outcome, Outcome>(call) {
      @Override
      public void subscribe(CoreSubscriber<? super Outcome> downstream) {
        source.subscribe(new Watcher(downstream, action));
      }
    };
  }

  /** One object, where doOnNext and doFinally would take six, several times for each check. */
  private static final class Watcher extends AtomicBoolean
      implements CoreSubscriber<Outcome>, Subscription {
    private final transient CoreSubscriber<? super Outcome> downstream;
    private final transient Consumer<@Nullable Outcome> action;
    private final transient Context context;
    private transient Subscription upstream = Operators.emptySubscription();

    Watcher(CoreSubscriber<? super Outcome> downstream, Consumer<@Nullable Outcome> action) {
      this.downstream = downstream;
      this.action = action;
      this.context = downstream.currentContext();
    }

    @Override
    public Context currentContext() {
      return context;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      upstream = subscription;
      downstream.onSubscribe(this);
    }

    @Override
    public void onNext(Outcome outcome) {
      try {
        end(outcome);
      } catch (RuntimeException bug) {
        upstream.cancel();
        downstream.onError(bug);
        return;
      }
      downstream.onNext(outcome);
    }

    @Override
    public void onError(Throwable error) {
      downstream.onError(error);
      end(null);
    }

    @Override
    public void onComplete() {
      downstream.onComplete();
      end(null);
    }

    @Override
    public void request(long count) {
      upstream.request(count);
    }

    @Override
    public void cancel() {
      upstream.cancel();
      end(null);
    }

    private void end(@Nullable Outcome outcome) {
      if (!get() && compareAndSet(false, true)) {
        action.accept(outcome);
      }
    }
  }
}
