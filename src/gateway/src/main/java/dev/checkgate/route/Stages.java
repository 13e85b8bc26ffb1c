package dev.checkgate.route;

import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.blocking.BlockingStage;
import dev.checkgate.cache.AnswerCache;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.core.Cause;
import dev.checkgate.core.guard.RateLimit;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * Everything that happens to a check between its upload and its reply. {@link #assemble} is the
 * place to start reading. {@code ServerExchange} calls the first stage, and the last one calls
 * {@code WebClientTransport}.
 *
 * @param fallback null unless the operator gave one
 * @param behindNanos how far an event loop is behind with its work
 * @param envelopeName the instance's name in an envelope; null if answers pass through
 * @param blockingCheck null unless a plug-in is loaded
 * @param cache null unless the route has a ttl
 * @param backup null unless the route has one
 */
public record Stages(
    @Nullable Response fallback,
    ToLongFunction<Scheduler> behindNanos,
    RateLimit rateLimit,
    @Nullable String envelopeName,
    @Nullable BlockingRunner blockingCheck,
    @Nullable AnswerCache cache,
    Upstream validators,
    @Nullable Backup backup) {

  private static final Mono<Outcome> OVER_RATE = Mono.just(Outcome.refusal(Cause.RATE_LIMIT));

  /** The stages, in the order that a check meets them. */
  public Checker assemble() {
    return Chain.start()
        // Stands in for refusals by the stages below, unless that would skip a blocking check.
        .then(this::fallbackUnlessBlocking)
        .then(validators::watchShedding)
        // The cheapest refusal comes first, and uses up no quota.
        .then((Checker next) -> new CpuGuard(behindNanos, rateLimit.precedence(), next))
        // Above the guard, so that its in_flight_peak counts waiting checks too.
        .then(this::envelope)
        // The rate limit, and then a permit under the adaptive limit, with a brief wait if there is
        // none.
        .then(this::admission)
        // Under the permit, which thereby bounds blocking work as well.
        .then(this::blockingCheckThenFallback)
        .then(this::staleIfError)
        .then((Checker next) -> backup == null ? next : backup.behind(next, this::supersede))
        // From here on a check is as the validator will see it, which makes it the cache's key.
        .then(validators.forwarded()::before)
        // With a cache or a backup, the permit is only for the call, and is taken here.
        .then(this::cacheOrLateAdmission)
        .endingIn(hasValidators() ? validators.attempts() : BlockingStage.NO_VALIDATOR);
  }

  private Checker fallbackUnlessBlocking(Checker next) {
    return blockingCheck == null ? withFallback(next) : next;
  }

  private Checker envelope(Checker next) {
    return envelopeName == null ? next : new Envelope(envelopeName, next);
  }

  private Checker admission(Checker next) {
    if (cache != null || backup != null) {
      return call ->
          Mono.defer(() -> rateLimit.admits(call.standing()) ? next.check(call) : OVER_RATE);
    }
    var protects = hasValidators() ? Outcome.Source.VALIDATOR : Outcome.Source.BLOCKING_CHECK;
    return new Admission(validators.guard(rateLimit), protects, next);
  }

  private Checker blockingCheckThenFallback(Checker next) {
    return blockingCheck == null ? next : new BlockingStage(blockingCheck, withFallback(next));
  }

  private Checker staleIfError(Checker next) {
    return cache == null ? next : cache.staleIfError(validators.forwarded()::filter, next);
  }

  /** After the backup's denial, an older approval must not come back as a stale answer. */
  private void supersede(Call call) {
    if (cache != null) {
      cache.forget(validators.forwarded().filter(call));
    }
  }

  private Checker cacheOrLateAdmission(Checker next) {
    if (cache != null) {
      return cache.reusing(validators::admitting, next);
    }
    return backup == null ? next : validators.admitting(next);
  }

  private Checker withFallback(Checker next) {
    return fallback == null ? next : new Fallback(fallback, next);
  }

  private boolean hasValidators() {
    return !validators.group().members().isEmpty();
  }
}
