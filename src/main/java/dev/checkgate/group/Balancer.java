package dev.checkgate.group;

import dev.checkgate.check.Health;
import dev.checkgate.check.Throttle;
import dev.checkgate.group.Breaker.Alternative;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Picks the validator for each call, and keeps the breakers and the limit told of the results. */
final class Balancer {
  private static final Logger log = LoggerFactory.getLogger(Balancer.class);

  private final Validator[] validators;
  private final Throttle throttle;

  Balancer(List<Validator> validators, Throttle throttle) {
    this.validators = validators.toArray(Validator[]::new);
    this.throttle = throttle;
  }

  /** One call to one validator. It ends once, however often it is told to. */
  final class Lease {
    final Validator validator;
    private final long startedAt;
    private final int openings;
    private boolean ended;

    private Lease(Validator validator, long now) {
      this.validator = validator;
      this.startedAt = now;
      this.openings = validator.openings;
      validator.begin(now);
    }

    void end(Health health, long now) {
      if (!ended) {
        ended = true;
        record(this, health, now);
      }
    }
  }

  /** Returns null if every validator, other than the one to avoid, has an open breaker. */
  synchronized @Nullable Lease pick(@Nullable Validator avoid, long now) {
    double unknownLatency = 1;
    for (Validator validator : validators) {
      unknownLatency = Math.max(unknownLatency, (double) validator.latencyNanos());
    }
    Validator best = null;
    for (Validator validator : validators) {
      if (validator.equals(avoid)) {
        continue;
      }
      boolean closed = validator.state() == State.CLOSED;
      // A check that has been let down once is not used for an experiment.
      boolean experiment = avoid == null && (!closed || validator.isDueACall(now));
      if (experiment && validator.breaker.tryAcquire(now)) {
        return new Lease(validator, now);
      }
      if (closed && (best == null || validator.cost(unknownLatency) < best.cost(unknownLatency))) {
        best = validator;
      }
    }
    return best != null && best.breaker.tryAcquire(now) ? new Lease(best, now) : null;
  }

  /** Returns null if the validator's breaker does not allow a call. */
  synchronized @Nullable Lease again(Validator validator, long now) {
    return validator.breaker.tryAcquire(now) ? new Lease(validator, now) : null;
  }

  private synchronized void record(Lease lease, Health health, long now) {
    Validator validator = lease.validator;
    if (lease.openings != validator.openings) {
      validator.end(Health.UNKNOWN, lease.startedAt, now);
      return;
    }
    validator.end(health, lease.startedAt, now);
    State before = validator.state();
    validator.breaker.record(health, alternativeTo(validator, now), now);
    State after = validator.state();
    if (before == State.CLOSED && after == State.OPEN) {
      validator.openings++;
      throttle.validatorLost(validator.lastWellAt(), now);
      log.warn("Validator {} is failing: its breaker is open", validator.name());
    } else if (before == State.HALF_OPEN && after == State.CLOSED) {
      validator.recover(now);
      log.info("Validator {} answers again: its breaker is closed", validator.name());
    }
  }

  private Alternative alternativeTo(Validator failing, long now) {
    for (Validator other : validators) {
      if (!other.equals(failing) && other.isDoingWell()) {
        return Alternative.ANOTHER_VALIDATOR;
      }
    }
    return throttle.isExhausted(now) ? Alternative.NONE : Alternative.LOWER_LIMIT;
  }
}
