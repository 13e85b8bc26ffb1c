package dev.checkgate.core.call;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.guard.Permit;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;

/**
 * A call on its caller's own thread, which is interrupted at the deadline. Nothing waits while it
 * holds a monitor, so no virtual thread is pinned.
 */
public final class BlockingCall {
  /** Code that may block. */
  @FunctionalInterface
  public interface Step<T extends @Nullable Object, E extends Exception> {
    T run() throws E;
  }

  private final GuardedCall call;
  private @Nullable Thread inside;

  private boolean interrupted;
  private boolean stuck;
  private volatile Runnable alsoOnTimeout = () -> {};

  private BlockingCall(GuardedCall call) {
    this.call = call;
  }

  static BlockingCall begin(GuardedCall call) {
    // Code that ignores its interrupt has given its permit back, and still holds a thread.
    int threads = call.owner.stuck.get();
    if (threads > 0
        && threads + call.owner.permits().inFlight() >= call.owner.permits().ceiling()) {
      throw call.refuse(Cause.CEILING);
    }
    RefusedException refusal = call.start(await(call));
    if (refusal != null) {
      throw refusal;
    }
    var blocking = new BlockingCall(call);
    call.onTimeout(timeout -> blocking.timedOut());
    return blocking;
  }

  private static Permit await(GuardedCall call) {
    var wait = new Wait();
    call.acquire().subscribe(wait);
    try {
      return wait.get();
    } catch (ExecutionException failed) {
      throw failed.getCause() instanceof RefusedException refusal
          ? call.refuse(refusal.why())
          : new IllegalStateException(failed);
    } catch (InterruptedException interrupt) {
      wait.subscription.cancel();
      wait.thenAccept(crossed -> crossed.end(Health.UNKNOWN));
      call.withdraw();
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for a permit");
    }
  }

  /**
   * Runs a step of the call. An exception ends the call, and is thrown on. Once time has run out,
   * the refusal is thrown in place of whatever the step gave.
   */
  public <T extends @Nullable Object, E extends Exception> T run(Step<T, E> step) throws E {
    enter();
    T result;
    try {
      result = step.run();
    } catch (Throwable error) {
      leave();
      // An interrupt that is not ours means that the caller has left.
      if (error instanceof InterruptedException || Thread.currentThread().isInterrupted()) {
        call.cancel();
      }
      call.fail(error);
      throw error;
    }
    leave();
    return result;
  }

  /** Ends the call with the validator's answer, unless it has ended. */
  public void end(Health health) {
    call.end(health);
  }

  public GuardedCall call() {
    return call;
  }

  /**
   * Adds a way to wake a step that an interrupt does not. It must not block, and may be run twice.
   */
  public void alsoOnTimeout(Runnable wake) {
    alsoOnTimeout = wake;
    if (call.timeout != null) {
      wake.run();
    }
  }

  private synchronized void enter() {
    throwIfTimedOut();
    inside = Thread.currentThread();
  }

  private synchronized void leave() {
    inside = null;
    if (stuck) {
      call.owner.stuck.decrementAndGet();
      stuck = false;
    }
    if (interrupted) {
      Thread.interrupted();
    }
    throwIfTimedOut();
  }

  private void throwIfTimedOut() {
    RefusedException refusal = call.timeout;
    if (refusal != null) {
      throw refusal;
    }
  }

  private void timedOut() {
    synchronized (this) {
      stuck = inside != null;
      call.owner.stuck.addAndGet(stuck ? 1 : 0);
      // Somebody else's interrupt must still be there afterwards.
      if (inside != null && !inside.isInterrupted()) {
        interrupted = true;
        inside.interrupt();
      }
    }
    alsoOnTimeout.run();
  }

  private static final class Wait extends CompletableFuture<Permit>
      implements CoreSubscriber<Permit> {
    Subscription subscription = Operators.emptySubscription();

    @Override
    public void onSubscribe(Subscription given) {
      subscription = given;
      given.request(1);
    }

    @Override
    public void onNext(Permit permit) {
      complete(permit);
    }

    @Override
    public void onError(Throwable error) {
      completeExceptionally(error);
    }

    @Override
    public void onComplete() {}
  }
}
