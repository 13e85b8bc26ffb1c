package dev.checkgate.quota;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;

/**
 * Keeps this instance's stock filled ahead of demand: from the fleet's ledger, or at an even share
 * of the limit while the ledger is silent. It runs on one thread, which no check waits for.
 */
final class Restocker {
  /** The fleet's bucket holds this many seconds' worth of the limit, and no stock holds more. */
  static final double BURST = 0.1;

  private static final Logger log = LoggerFactory.getLogger(Restocker.class);
  private static final long TICK_MILLIS = 10;

  // All in seconds.
  /** While the fleet is over its limit, each instance's turn comes round this often. */
  private static final double TURN = 0.05;

  /** The stock aims to cover demand for this long: a few turns. */
  private static final double COVER = 0.2;

  /** How slowly that aim falls, so that the gaps in bursty load waste few permits. */
  private static final double MEMORY = 2;

  /** An answer that takes longer is not waited for, as the stock would run out. */
  private static final double PATIENCE = 0.05;

  /** How often an idle or cut-off instance calls the ledger. */
  private static final double HEARTBEAT = 1;

  private enum Mode {
    STARTING,
    SHARED,
    LOCAL
  }

  private final Ledger ledger;
  private final Scheduler thread;
  private final long origin;
  private final double share;
  private final int smallestStock;
  private final int largestStock;
  private final Stock stock;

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

  Restocker(int perSecond, int instances, Ledger ledger, Scheduler thread) {
    this.ledger = ledger;
    this.thread = thread;
    this.origin = thread.now(NANOSECONDS);
    this.share = (double) perSecond / instances;
    this.smallestStock = whole(share * BURST);
    // One more, or a limit of a few checks a second would lose permits to rounding.
    this.largestStock = whole(perSecond * BURST) + 1;
    this.stock = new Stock(smallestStock);
  }

  Disposable start() {
    return thread.schedulePeriodically(this::tick, 0, TICK_MILLIS, MILLISECONDS);
  }

  Stock stock() {
    return stock;
  }

  boolean isShared() {
    return mode == Mode.SHARED;
  }

  private void tick() {
    double now = now();
    double elapsed = Math.max(0, now - tickedAt);
    tickedAt = now;
    demand = demand * Math.exp(-elapsed / COVER) + stock.takeArrivals();
    aim = Math.min(largestStock, Math.max(demand, aim * Math.exp(-elapsed / MEMORY)));
    int target = Math.max(smallestStock, whole(aim));

    if (mode != Mode.SHARED || (asking && now - askedAt > PATIENCE)) {
      advanceShare(elapsed, target);
    }
    // Also drops what is beyond the target, or idle instances would save up a large burst.
    stock.add(now >= bookedFor ? collectBooked() : 0, target);

    int wanted = target - stock.held() + owed;
    boolean due = (mode == Mode.SHARED && wanted > 0) || now - askedAt >= HEARTBEAT;
    if (due && !asking && booked == 0) {
      ask(wanted, now);
    }
  }

  private void advanceShare(double elapsed, int target) {
    shareDue += share * elapsed;
    int permits = (int) shareDue;
    shareDue %= 1;
    int added = stock.add(permits, target);
    owed = mode == Mode.SHARED ? Math.min(largestStock, owed + added) : 0;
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
    ledger
        .take(Math.min(wanted, whole(share * TURN)), wanted)
        .publishOn(thread)
        .subscribe(this::granted, this::failed);
  }

  private void granted(Ledger.Grant grant) {
    asking = false;
    booked = grant.permits();
    bookedFor = now() + grant.delay().toNanos() / 1e9;
    if (mode != Mode.SHARED) {
      mode = Mode.SHARED;
      log.info("The rate limit is shared with the fleet through Redis");
    }
  }

  private void failed(Throwable failure) {
    asking = false;
    if (mode != Mode.LOCAL) {
      mode = Mode.LOCAL;
      log.warn(
          "Redis is away ({}). Until it is back, this instance admits its share: {} a second",
          failure.getMessage(),
          "%.1f".formatted(share));
    }
  }

  private double now() {
    return (thread.now(NANOSECONDS) - origin) / 1e9;
  }

  private static int whole(double permits) {
    return (int) Math.ceil(permits);
  }
}
