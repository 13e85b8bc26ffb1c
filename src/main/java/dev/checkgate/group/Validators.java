package dev.checkgate.group;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import dev.checkgate.check.Throttle;
import dev.checkgate.group.Balancer.Lease;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Sends a check to the validator that the balancer picks, and again when that is safe. */
public final class Validators implements Checker {
  private static final int MAX_ATTEMPTS = 4;
  private static final Mono<Outcome> ALL_DOWN =
      Mono.just(new Outcome.Refused(Reason.VALIDATOR_DOWN, "No validator is answering."));

  private final List<Validator> members;
  private final boolean idempotent;
  private final Balancer balancer;
  private final RetryBudget budget = new RetryBudget();
  private final LongAdder resends = new LongAdder();

  /**
   * @param idempotent whether a check that may have arrived can be sent again
   */
  public Validators(List<Validator> members, boolean idempotent, Throttle throttle) {
    this.members = List.copyOf(members);
    this.idempotent = idempotent;
    this.balancer = new Balancer(members, throttle);
  }

  public List<Validator> members() {
    return members;
  }

  public long resends() {
    return resends.sum();
  }

  @Override
  public Mono<Outcome> check(Call call) {
    Lease lease = balancer.pick(null, call.deadline().now());
    if (lease == null) {
      return ALL_DOWN;
    }
    budget.earn();
    return send(call, lease, 1);
  }

  private Mono<Outcome> send(Call call, Lease lease, int attempt) {
    Deadline deadline = call.deadline();
    return Mono.defer(() -> lease.validator.exchange.check(call))
        .doFinally(signal -> lease.end(Health.UNKNOWN, deadline.now()))
        .flatMap(
            outcome -> {
              lease.end(outcome.health(), deadline.now());
              Lease next =
                  outcome instanceof Outcome.Failed failure && attempt < MAX_ATTEMPTS
                      ? leaseForResend(failure, lease.validator, deadline)
                      : null;
              return next == null ? Mono.just(outcome) : send(call, next, attempt + 1);
            });
  }

  private @Nullable Lease leaseForResend(
      Outcome.Failed failure, Validator last, Deadline deadline) {
    boolean repeat = failure.mayHaveArrived();
    if ((repeat && !idempotent) || deadline.budget() <= 0) {
      return null;
    }
    long now = deadline.now();
    Lease lease = balancer.pick(last, now);
    // A validator that has just refused a connection would refuse the next one too.
    if (lease == null && (repeat || failure.health() != Health.FAILED)) {
      lease = balancer.again(last, now);
    }
    if (lease == null) {
      return null;
    }
    boolean tooLate = repeat && deadline.budget() < lease.validator.latencyNanos();
    if (tooLate || !budget.trySpend(repeat)) {
      lease.end(Health.UNKNOWN, now);
      return null;
    }
    resends.increment();
    return lease;
  }
}
