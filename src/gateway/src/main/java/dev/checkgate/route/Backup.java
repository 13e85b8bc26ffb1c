package dev.checkgate.route;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.FixedHeaders;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;
import reactor.core.publisher.Mono;

/** Validators in reserve, with their own limit, key and timeout. */
public record Backup(Upstream upstream, FixedHeaders headers, Duration timeout) {
  /** Not a full validator's refusals, or a flood could choose the backup. */
  private static final Set<Cause> NOT_TAKEN =
      EnumSet.of(Cause.NO_CONNECTION, Cause.CONNECTION_CLOSED, Cause.BREAKER_OPEN, Cause.PAUSED);

  /**
   * The stage that gives them the checks that the stages below found nobody to take.
   *
   * @param onVerdict hears of each check that they gave a healthy answer
   */
  Checker behind(Checker first, Consumer<Call> onVerdict) {
    Checker reserve =
        Chain.start()
            .then(upstream::watchShedding)
            .then(upstream.forwarded()::before)
            .then(upstream::admitting)
            .endingIn(upstream.attempts());
    return call ->
        first
            .check(call)
            .flatMap(
                outcome ->
                    wasNotTaken(outcome)
                        ? reserve
                            .check(forBackup(call))
                            .doOnNext(
                                later -> {
                                  if (later.health() == Health.HEALTHY) {
                                    onVerdict.accept(call);
                                  }
                                })
                            .map(later -> ofBoth(outcome, later))
                        : Mono.just(outcome));
  }

  /** If the backup did not take it either, the caller is told of the pause that ends first. */
  private static Outcome ofBoth(Outcome first, Outcome later) {
    boolean sooner = secondsOfPause(first) < secondsOfPause(later);
    return sooner && wasNotTaken(later) ? first : later;
  }

  private static long secondsOfPause(Outcome outcome) {
    return outcome instanceof Outcome.Refused refusal && refusal.cause() == Cause.PAUSED
        ? refusal.retrySeconds()
        : Long.MAX_VALUE;
  }

  private Call forBackup(Call call) {
    return call.with(call.request().with(headers)).with(call.deadline().withTimeout(timeout));
  }

  /** A refusal that is stricter than its cause may have been provoked by the check. */
  private static boolean wasNotTaken(Outcome outcome) {
    return outcome instanceof Outcome.Refused refusal
        && NOT_TAKEN.contains(refusal.cause())
        && refusal.fallback() == refusal.cause().fallback();
  }
}
