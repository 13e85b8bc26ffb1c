package dev.checkgate.core.guard;

import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.Standing;
import dev.checkgate.core.limit.Ticket;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/** The right to have one call under way. Only the first of its ends counts. */
public final class Permit {
  private final Permits permits;
  private final Disposable slot;
  private final Deadline deadline;
  private final WaitQueue.@Nullable Charge charge;
  private final AtomicBoolean ended = new AtomicBoolean();

  /** Null for a call that is to teach the limit nothing. */
  private @Nullable Ticket ticket;

  Permit(Permits permits, Disposable slot, Deadline deadline, WaitQueue.@Nullable Charge charge) {
    this.permits = permits;
    this.slot = slot;
    this.deadline = deadline;
    this.charge = charge;
  }

  /** Starts the call's clock, just before the permit is handed over. */
  void begin(Standing standing) {
    ticket = permits.begin(deadline, standing);
  }

  /** Notes time that the validator did not have, such as a wait for a connection. */
  public void excuse(long nanos) {
    if (ticket != null) {
      ticket.excuse(nanos);
    }
  }

  /** Gives the permit back, with what the call showed of the validator. */
  public void end(Health health) {
    if (ended.compareAndSet(false, true)) {
      long now = deadline.now();
      Health lesson = charge == null ? health : charge.settle(health, now);
      if (ticket != null) {
        permits.learn(ticket, lesson, now);
      }
      slot.dispose();
      permits.queue.dispatch();
    }
  }

  /** Ends a call that its caller cut short. The limit weighs it by how long it had run. */
  public void cancel() {
    end(Health.TIMED_OUT);
  }
}
