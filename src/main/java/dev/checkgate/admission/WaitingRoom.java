package dev.checkgate.admission;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Mono;

/** Takes a check through the bulkhead, and lets it wait a little when that is full. */
public final class WaitingRoom implements Checker {
  private static final Outcome FULL =
      new Outcome.Refused(Reason.OVERLOADED, "No slot came free in time.");
  private static final Duration RETRY = Duration.ofMillis(5);

  private final Slots slots;
  private final long maxWaitNanos;
  private final Checker next;
  private final AtomicInteger waiting = new AtomicInteger();

  public WaitingRoom(Slots slots, Duration maxWait, Checker next) {
    this.slots = slots;
    this.maxWaitNanos = maxWait.toNanos();
    this.next = next;
  }

  public int waiting() {
    return waiting.get();
  }

  @Override
  public Mono<Outcome> check(Call call) {
    return Mono.defer(() -> next.check(call))
        .transform(slots.operator())
        .onErrorResume(BulkheadFullException.class, full -> retry(call));
  }

  private Mono<Outcome> retry(Call call) {
    if (call.deadline().elapsed() >= maxWaitNanos) {
      return Mono.just(FULL);
    }
    waiting.incrementAndGet();
    call.trace().waited(RETRY.toNanos());
    return Mono.delay(RETRY, call.deadline().loop())
        .doFinally(signal -> waiting.decrementAndGet())
        .flatMap(tick -> check(call));
  }
}
