package dev.checkgate.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import dev.checkgate.check.CacheUse;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import java.time.Duration;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One route's kept answers and shared calls, and the two stages that use them. */
public final class AnswerCache {
  /** So many of the latest answers say whether the validator's can be shared as a rule. */
  private static final int LATEST = 8;

  /** Each holds a permit, which bounds them. */
  final ConcurrentMap<CacheKey, SharedCall> calls = new ConcurrentHashMap<>();

  /** Up for an answer that could not be shared, and down for one that could. */
  private final AtomicInteger unshared = new AtomicInteger();

  private final long ttl;
  private final long staleIfError;
  private final Cache<CacheKey, Entry> entries;

  public AnswerCache(Duration ttl, Duration staleIfError, long maxBytes) {
    this.ttl = ttl.toNanos();
    this.staleIfError = staleIfError.toNanos();
    this.entries =
        Caffeine.newBuilder()
            .maximumWeight(maxBytes)
            .weigher((CacheKey key, Entry entry) -> entry.bytes())
            // This only frees memory. An entry's own times say whether it may be used.
            .expireAfter(
                Expiry.writing((CacheKey key, Entry entry) -> Duration.ofNanos(entry.usableFor())))
            // Upkeep is skipped while another loop does it, and costs less than waking a thread.
            .executor(Runnable::run)
            .build();
    CacheKey.load();
  }

  /**
   * The stage that answers from a kept answer or a call under way, and otherwise makes a call.
   *
   * @param admission runs a stage under a permit
   */
  public Checker reusing(UnaryOperator<Checker> admission, Checker next) {
    return call ->
        Mono.create(caller -> new CachedCheck(this, admission, next, call, caller).start());
  }

  /**
   * The stage that gives an expired answer in place of a refusal, by the fallback's rules.
   *
   * @param asSent gives a check as {@link #reusing} sees it
   */
  public Checker staleIfError(UnaryOperator<Call> asSent, Checker next) {
    if (staleIfError == 0) {
      return next;
    }
    return call ->
        next.check(call)
            .map(
                outcome ->
                    outcome instanceof Outcome.Refused refusal && refusal.allowsStandIn(call)
                        ? staleOr(refusal, asSent.apply(call))
                        : outcome);
  }

  private Outcome staleOr(Outcome.Refused refusal, Call call) {
    long now = call.deadline().now();
    Entry entry = find(CacheKey.of(call));
    Outcome.Answered answer = entry == null ? null : entry.usable(now);
    if (entry == null || answer == null) {
      return refusal;
    }
    // The refusal would let the fallback approve what the validator last denied.
    if (!call.memory().tryCharge(answer.response().body().length)) {
      return Outcome.refusal(Cause.MEMORY);
    }
    call.timeline().noteCacheUse(CacheUse.STALE, entry.age(now));
    return new Outcome.Degraded(answer.response(), refusal.cause(), true);
  }

  /** Drops a verdict that a later one has replaced, though that could not be kept. */
  public void forget(Call asSent) {
    forget(CacheKey.of(asSent));
  }

  void forget(CacheKey key) {
    entries.invalidate(key);
  }

  /** If so, a check that waited for a call would most likely lose its time for nothing. */
  boolean seldomShares() {
    return unshared.get() > 0;
  }

  @Nullable Entry find(CacheKey key) {
    return entries.getIfPresent(key);
  }

  /** Keeps what it may of an answer, and returns whether other checks may have it. */
  boolean learn(CacheKey key, Outcome.Answered answer, long calledAt) {
    // These may be about a header that is not in the key, such as an oversized trace context.
    if (answer.response().status() == 400 || answer.response().status() == 431) {
      return false;
    }
    Entry entry = Entry.of(answer, calledAt, ttl, staleIfError);
    // A 429 or a 5xx is no verdict, so the last one stays.
    if (answer.health() == Health.HEALTHY) {
      entries.asMap().merge(key, entry, (kept, fresh) -> kept.calledAt() > calledAt ? kept : fresh);
      unshared.updateAndGet(
          count -> Math.max(-LATEST, Math.min(LATEST, count + (entry.shared() ? -1 : 1))));
    }
    return entry.shared();
  }

  /** The bytes held. It takes Caffeine's lock, so it is not for an event loop. */
  public long bytes() {
    entries.cleanUp();
    return entries.policy().eviction().orElseThrow().weightedSize().orElseThrow();
  }
}
