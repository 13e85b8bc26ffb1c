package dev.checkgate.quota;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.core.guard.TokenBucket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Scheduler;

/**
 * Keeps this instance's bucket filled ahead of demand: from the fleet's bucket, or at an even share
 * of the limit while Redis is silent. It runs on one thread, which no check waits for.
 */
final class Refiller implements FleetQuota {

  private static final Logger log = LoggerFactory.getLogger(Refiller.class);
  private static final long TICK_MILLIS = 10;

  // All in seconds.
  /** While the fleet is over its limit, each instance's turn comes round this often. */
  private static final double TURN = 0.05;

  /** The bucket aims to cover demand for this long: a few turns. */
  private static final double COVER = 0.2;

  /** How slowly that aim falls, so that the gaps in bursty load waste few permits. */
  private static final double MEMORY = 2;

  /** An answer that takes longer is not waited for, as the bucket would run out. */
  private static final double LONGEST_WAIT = 0.05;

  /** How often an idle or cut-off instance calls Redis. */
  private static final double HEARTBEAT = 1;

  private enum Mode {
    STARTING,
    SHARED,
    LOCAL
  }

  private final String name;
  private final FleetBucket fleetBucket;
  private final Scheduler thread;
  private final long origin;
  private final double share;
  private final int smallestBucket;
  private final int largestBucket;

  /** Held on top of the rest, so that the last in rank still has enough for one turn. */
  private final int reserve;

  private final TokenBucket bucket;
  private final Disposable.Swap ticks = Disposables.swap();

  private volatile Mode mode = Mode.STARTING;
  private double tickedAt;
  private double askedAt = -HEARTBEAT;
  private boolean asking;
  private double demand;
  private double aim;
  private double shareDue;

  /** Permits that the instance advanced itself while an answer was late. Grants repay them. */
  private int owed;

  private int booked;
  private double bookedFor;

  Refiller(
      String name,
      double perSecond,
      int burst,
      int reserve,
      int instances,
      FleetBucket fleetBucket,
      Scheduler thread) {
    this.fleetBucket = fleetBucket;
    this.name = name;
    this.thread = thread;
    this.origin = thread.now(NANOSECONDS);
    this.share = perSecond / instances;
    this.smallestBucket = whole((double) burst / instances);
    // One more, or a limit of a few checks a second would lose permits to rounding.
    this.largestBucket = burst + 1;
    this.bucket = new TokenBucket(smallestBucket + reserve, reserve);
    this.reserve = reserve;
  }

  void start() {
    ticks.update(thread.schedulePeriodically(this::tick, 0, TICK_MILLIS, MILLISECONDS));
  }

  @Override
  public void close() {
    ticks.dispose();
    // After any tick that is running, which might connect again.
    thread.schedule(fleetBucket::disconnect);
  }

  @Override
  public TokenBucket limiter() {
    return bucket;
  }

  @Override
  public boolean isShared() {
    return mode == Mode.SHARED;
  }

  private void tick() {
    double now = now();
    double elapsed = Math.max(0, now - tickedAt);
    tickedAt = now;
    demand = demand * Math.exp(-elapsed / COVER) + bucket.takeRequests();
    aim = Math.min(largestBucket, Math.max(demand, aim * Math.exp(-elapsed / MEMORY)));
    int target = Math.max(smallestBucket, whole(aim)) + reserve;

    if (mode != Mode.SHARED || (asking && now - askedAt > LONGEST_WAIT)) {
      advanceShare(elapsed, target);
    }
    // Also drops what is beyond the target, or idle instances would save up a large burst.
    bucket.add(now >= bookedFor ? collectBooked() : 0, target);

    int wanted = target - bucket.held() + owed;
    boolean due = (mode == Mode.SHARED && wanted > 0) || now - askedAt >= HEARTBEAT;
    if (due && !asking && booked == 0) {
      ask(wanted, now);
    }
  }

  private void advanceShare(double elapsed, int target) {
    shareDue += share * elapsed;
    int permits = (int) shareDue;
    shareDue %= 1;
    int added = bucket.add(permits, target);
    owed = mode == Mode.SHARED ? Math.min(largestBucket, owed + added) : 0;
  }

  private int collectBooked() {
    int repaid = Math.min(owed, booked);
    int permits = booked - repaid;
    owed -= repaid;
    booked = 0;
    return permits;
  }

  private void ask(int wanted, double now) {
    asking = true;
    askedAt = now;
    fleetBucket
        .take(Math.min(wanted, whole(share * TURN)), wanted)
        .publishOn(thread)
        .subscribe(this::granted, this::failed);
  }

  private void granted(FleetBucket.Grant grant) {
    asking = false;
    booked = grant.permits();
    bookedFor = now() + grant.delay().toNanos() / 1e9;
    if (mode != Mode.SHARED) {
      mode = Mode.SHARED;
      log.info("The rate limit is shared with the fleet through Redis, as {}", name);
    }
  }

  private void failed(Throwable failure) {
    asking = false;
    if (mode != Mode.LOCAL && !ticks.isDisposed()) {
      mode = Mode.LOCAL;
      log.warn(
          "Redis is away ({}). Until it is back, this instance admits its share of {}: {} a second",
          failure.getMessage(),
          name,
          (share < 1 ? "%.3f" : "%.1f").formatted(share));
    }
  }

  private double now() {
    return (thread.now(NANOSECONDS) - origin) / 1e9;
  }

  private static int whole(double permits) {
    return (int) Math.ceil(permits);
  }
}
