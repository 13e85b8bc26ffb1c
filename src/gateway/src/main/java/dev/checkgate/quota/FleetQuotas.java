package dev.checkgate.quota;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** The quotas of all routes. They share one Redis client and one thread, made when first needed. */
public final class FleetQuotas implements AutoCloseable {
  /** The default route's key, and the start of every other. */
  public static final String KEY = "checkgate:quota";

  /** A quota queues only its tick and one answer, so this is ample for thousands. */
  private static final int MOST_TASKS = 100_000;

  private static final Duration FIRST_TICK = Duration.ofSeconds(5);

  /** Not an event loop: opening a connection reads files. */
  private final Scheduler thread =
      Schedulers.newBoundedElastic(1, MOST_TASKS, "boundedElastic-quota", 60, true);

  private @Nullable RedisClient client;

  /**
   * Starts a quota, whether or not Redis is there. It blocks for a moment.
   *
   * @throws IllegalArgumentException if the URL is malformed; the message does not quote it
   */
  public FleetQuota join(
      String redisUrl, String key, double perSecond, int burst, int reserve, int instances) {
    RedisURI address = RedisUrl.parse(redisUrl);
    if (client == null) {
      client = RedisBucket.newClient();
    }
    var refiller =
        new Refiller(
            key,
            perSecond,
            burst,
            reserve,
            instances,
            new RedisBucket(client, address, key, perSecond, burst),
            thread);
    refiller.start();
    // The first tick loads Redis's client, and no other can refill the bucket until it is done.
    Mono.just(refiller).subscribeOn(thread).take(FIRST_TICK).block();
    return refiller;
  }

  @Override
  public void close() {

    // First, so that the connections' end is not reported as an outage.
    thread.dispose();
    if (client != null) {
      client.shutdown(0, 1, SECONDS);
    }
  }
}
