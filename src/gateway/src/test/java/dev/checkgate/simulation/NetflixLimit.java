package dev.checkgate.simulation;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.netflix.concurrency.limits.limit.AIMDLimit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import dev.checkgate.core.Health;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.core.limit.Ticket;
import dev.checkgate.support.Calls;

/**
 * An algorithm of Netflix's concurrency-limits in the gateway's stages. Each has its defaults,
 * except for its starting limit and the gateway's ceiling and timeout.
 */
final class NetflixLimit implements Limit {
  private final com.netflix.concurrency.limits.Limit algorithm;

  /** The gateway takes the first limit that it sees for the ceiling. */
  private boolean started;

  private NetflixLimit(com.netflix.concurrency.limits.Limit algorithm) {
    this.algorithm = algorithm;
  }

  /** In a window, as the library's README has it. Vegas, too, does better in one. */
  static Limit gradient2(int start) {
    var gradient =
        Gradient2Limit.newBuilder()
            .minLimit(1)
            .initialLimit(start)
            .maxConcurrency(World.CEILING)
            .build();
    return new NetflixLimit(WindowedLimit.newBuilder().build(gradient));
  }

  static Limit vegas(int start) {
    return new NetflixLimit(
        WindowedLimit.newBuilder()
            .build(
                VegasLimit.newBuilder().initialLimit(start).maxConcurrency(World.CEILING).build()));
  }

  static Limit aimd(int start) {
    return new NetflixLimit(
        AIMDLimit.newBuilder()
            .minLimit(1)
            .initialLimit(start)
            .maxLimit(World.CEILING)
            .timeout(Calls.TIMEOUT.toMillis(), MILLISECONDS)
            .build());
  }

  @Override
  public int limit() {
    return started ? algorithm.getLimit() : World.CEILING;
  }

  @Override
  public void begin(Ticket call) {
    started = true;
  }

  /** Timeouts and rejections are drops, and other errors are ignored, as its docs ask. */
  @Override
  public void end(Ticket call, Health health, double now) {
    if (health != Health.FAILED && health != Health.UNKNOWN) {
      long sentAt = (long) (call.sentAt * 1e9);
      long took = Math.max(1, (long) (now * 1e9) - sentAt);
      algorithm.onSample(sentAt, took, call.load, health != Health.HEALTHY);
    }
  }

  /** A breaker would only add to an algorithm's losses here, so timeouts never open one. */
  @Override
  public boolean isClearingBacklog(double now) {
    return true;
  }
}
