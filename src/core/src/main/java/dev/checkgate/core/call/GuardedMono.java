package dev.checkgate.core.call;

import dev.checkgate.core.Health;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.guard.Permit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * A source under a guard. Reactor's operators would do it with a task for each timeout, and with
 * more objects than a call can afford.
 */
final class GuardedMono<T> extends Mono<T> {
  private enum Phase {
    NEW,
    WAITING,
    CALLING,
    OVER
  }

  private final Protection protection;
  private final Terms terms;
  private final Mono<T> source;
  private final BiFunction<T, GuardedCall, T> onValue;

  GuardedMono(
      Protection protection, Terms terms, Mono<T> source, BiFunction<T, GuardedCall, T> onValue) {
    this.protection = protection;
    this.terms = terms;
    this.source = source;
    this.onValue = onValue;
  }

  @Override
  public void subscribe(CoreSubscriber<? super T> actual) {
    actual.onSubscribe(new Run(actual));
  }

  /** Whoever makes the phase OVER sends the last signal, if any is to be sent. */
  private final class Run implements Subscription {
    private final CoreSubscriber<? super T> actual;
    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.NEW);
    private volatile @Nullable GuardedCall call;
    private volatile Subscription upstream = Operators.emptySubscription();

    Run(CoreSubscriber<? super T> actual) {
      this.actual = actual;
    }

    @Override
    public void request(long count) {
      if (Operators.validate(count) && phase.compareAndSet(Phase.NEW, Phase.WAITING)) {
        GuardedCall begun = protection.newCall(terms);
        call = begun;
        var wait = new Wait(begun);
        begun.acquire().subscribe(wait);
        wait.asked = true;
      }
    }

    @Override
    public void cancel() {
      Phase was = phase.getAndSet(Phase.OVER);
      GuardedCall begun = call;
      if (begun != null && was == Phase.WAITING) {
        upstream.cancel();
        begun.withdraw();
      } else if (begun != null && was == Phase.CALLING) {
        upstream.cancel();
        begun.cancel();
      }
    }

    private boolean takeEnd() {
      return phase.getAndSet(Phase.OVER) != Phase.OVER;
    }

    /** Subscribes to one step, and passes a cancel on to it. */
    private abstract class Step<V> implements CoreSubscriber<V> {
      final GuardedCall guarded;

      Step(GuardedCall guarded) {
        this.guarded = guarded;
      }

      @Override
      public Context currentContext() {
        return actual.currentContext();
      }

      @Override
      public void onSubscribe(Subscription subscription) {
        upstream = subscription;
        if (phase.get() == Phase.OVER) {
          subscription.cancel();
        } else {
          subscription.request(Long.MAX_VALUE);
        }
      }
    }

    private final class Wait extends Step<Permit> {
      private final Thread asker = Thread.currentThread();
      private boolean asked;

      Wait(GuardedCall guarded) {
        super(guarded);
      }

      @Override
      public void onNext(Permit permit) {
        RefusedException refusal = guarded.start(permit);
        if (refusal != null) {
          if (takeEnd()) {
            actual.onError(refusal);
          }
        } else if (!phase.compareAndSet(Phase.WAITING, Phase.CALLING)) {
          guarded.release();
        } else {
          boolean waited = asked || !asker.equals(Thread.currentThread());
          var answer = new Answer(guarded);
          guarded.onTimeout(answer::timedOut);
          // After a wait, the thread has another call's ThreadLocals, which this lets Reactor
          // replace.
          (waited ? source.contextWrite(Function.identity()) : source).subscribe(answer);
        }
      }

      @Override
      public void onError(Throwable error) {
        if (takeEnd()) {
          actual.onError(
              error instanceof RefusedException refusal ? guarded.refuse(refusal.why()) : error);
        }
      }

      @Override
      public void onComplete() {}
    }

    private final class Answer extends Step<T> {
      Answer(GuardedCall guarded) {
        super(guarded);
      }

      void timedOut(RefusedException refusal) {
        if (takeEnd()) {
          upstream.cancel();
          actual.onError(refusal);
        }
      }

      @Override
      public void onNext(T value) {
        if (takeEnd()) {
          actual.onNext(onValue.apply(value, guarded));
          actual.onComplete();
        } else {
          Operators.onDiscard(value, currentContext());
        }
      }

      @Override
      public void onError(Throwable error) {
        // After a timeout, an error is the usual reply to the cancel.
        if (takeEnd()) {
          guarded.fail(error);
          actual.onError(error);
        }
      }

      @Override
      public void onComplete() {
        if (takeEnd()) {
          guarded.end(Health.HEALTHY);
          actual.onComplete();
        }
      }
    }
  }
}
