package dev.checkgate.core.call;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import dev.checkgate.core.guard.Breaker;
import dev.checkgate.core.guard.Guard;
import dev.checkgate.core.guard.Permits;
import dev.checkgate.core.guard.Precedence;
import dev.checkgate.core.guard.RateLimit;
import dev.checkgate.core.guard.TokenBucket;
import dev.checkgate.core.limit.AdaptiveLimit;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.core.metrics.Counts;
import dev.checkgate.core.metrics.Result;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A guard, a breaker and a timeout for the calls to one validator. */
public final class Protection {
  /** The settings of the same names. */
  public record Settings(
      Duration sla,
      Duration timeout,
      int maxConcurrent,
      Duration maxWait,
      boolean adaptive,
      double perSecond,
      int burst) {}

  /** Hears how long each call took that was not abandoned. It must not block. */
  @FunctionalInterface
  public interface Stopwatch {
    void record(long elapsedNanos, long waitNanos);
  }

  private static final Set<Cause> CAUSES =
      Set.of(
          Cause.RATE_LIMIT,
          Cause.LIMIT,
          Cause.CEILING,
          Cause.BREAKER_OPEN,
          Cause.NO_ANSWER,
          Cause.LATE_START,
          Cause.SHORT_DEADLINE);

  final String name;

  /** Several, so that threads seldom meet at one. */
  private final List<Timers> timers = Stream.generate(Timers::new).limit(8).toList();

  /** The threads that are still inside a call that has timed out. */
  final AtomicInteger stuck = new AtomicInteger();

  volatile Stopwatch stopwatch = (elapsed, waited) -> {};

  private final Settings settings;
  private final Counts counts = new Counts();
  private final Breaker breaker;
  private final Permits permits;
  private final TokenBucket bucket;

  // Ranking costs time, and a part of the rate limit's burst. So it starts with the first call that
  // has a priority or a caller.
  private volatile boolean priorities;
  private volatile boolean callers;
  private volatile Guard guard;

  public Protection(String name, Settings settings) {
    Duration hold =
        Duration.ofNanos(
            Deadline.start(Schedulers.immediate(), settings.sla(), settings.timeout())
                .wholeBudget());
    int ceiling = settings.maxConcurrent();
    this.name = name;
    this.settings = settings;
    this.breaker = new Breaker(name);
    this.permits =
        new Permits(
            "guard " + name,
            settings.adaptive()
                ? new AdaptiveLimit(
                    ceiling, hold.toNanos() / 1e9, () -> now(TimeUnit.MILLISECONDS) / 1e3)
                : new FixedLimit(ceiling),
            hold);
    this.bucket =
        TokenBucket.refilling(
            settings.perSecond(), settings.burst(), () -> now(TimeUnit.NANOSECONDS));
    this.guard =
        new Guard(new RateLimit(bucket, new Precedence(false, false)), permits, settings.maxWait());
  }

  /**
   * Subscribes to the source once there is a permit, for each subscriber anew.
   *
   * @param onValue ends the call, or has what it returns end it
   */
  public <T> Mono<T> protect(Mono<T> source, Terms terms, BiFunction<T, GuardedCall, T> onValue) {
    return new GuardedMono<>(this, terms, source, onValue);
  }

  /** Waits for a permit on this thread. The call must be ended, or it ends at its deadline. */
  public BlockingCall begin(Terms terms) {
    return BlockingCall.begin(newCall(terms));
  }

  /** Whether a call can end in this way. */
  public static boolean canGive(Result result) {
    return result.cause() == null || (!result.isFallback() && CAUSES.contains(result.cause()));
  }

  public Settings settings() {
    return settings;
  }

  public Permits permits() {
    return permits;
  }

  public Breaker breaker() {
    return breaker;
  }

  public Counts counts() {
    return counts;
  }

  public void setStopwatch(Stopwatch stopwatch) {
    this.stopwatch = stopwatch;
  }

  Timers timers() {
    return timers.get(Math.floorMod(Thread.currentThread().hashCode(), timers.size()));
  }

  GuardedCall newCall(Terms terms) {
    if ((terms.priority() != Priority.NORMAL && !priorities)
        || (terms.caller() != null && !callers)) {
      startRanking(terms);
    }
    Deadline deadline = Deadline.start(Schedulers.parallel(), settings.sla(), settings.timeout());
    Duration left = terms.deadline();
    if (left != null) {
      deadline = deadline.atMost(Math.max(0, TimeUnit.NANOSECONDS.convert(left)));
    }
    var standing =
        new Standing(
            terms.priority(), callers ? Objects.requireNonNullElse(terms.caller(), "") : null);
    return new GuardedCall(this, guard, deadline, standing, terms.judge());
  }

  /** Reactor's clock, so that an application's tests on virtual time move the guard too. */
  private static long now(TimeUnit unit) {
    return Schedulers.parallel().now(unit);
  }

  private synchronized void startRanking(Terms terms) {
    boolean byPriority = priorities || terms.priority() != Priority.NORMAL;
    boolean byCaller = callers || terms.caller() != null;
    guard =
        new Guard(
            new RateLimit(bucket, new Precedence(byPriority, byCaller)),
            permits,
            settings.maxWait());
    priorities = byPriority;
    callers = byCaller;
  }
}
