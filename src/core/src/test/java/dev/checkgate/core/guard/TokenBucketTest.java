package dev.checkgate.core.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bucket on several threads. {@link RateLimitTest} has its arithmetic. */
class TokenBucketTest {
  private static final int THREADS = 4;
  private static final int EACH = 50_000;

  private final AtomicInteger taken = new AtomicInteger();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void everyPermitIsTakenOrHeldAndEveryRequestIsCounted(int seed) {
    var bucket = new TokenBucket(100, 0);
    var added = new AtomicInteger(100);
    var requests = new AtomicInteger();
    Threads.together(
        THREADS,
        thread -> {
          var random = new Random(10L * seed + thread);
          for (int i = 0; i < EACH; i++) {
            taken.addAndGet(bucket.tryTake(1) ? 1 : 0);
            if (random.nextInt(20) == 0) {
              added.addAndGet(bucket.add(random.nextInt(30), 100));
              requests.addAndGet(bucket.takeRequests());
            }
          }
        });
    assertThat(taken.get() + bucket.held()).isEqualTo(added.get());
    assertThat(requests.get() + bucket.takeRequests()).isEqualTo(THREADS * EACH);
  }

  @Test
  void timeEarnsEachPermitOnce() {
    var nanos = new AtomicLong();
    var bucket = TokenBucket.refilling(3, THREADS * EACH, nanos::get);
    assertThat(bucket.tryTake(THREADS * EACH)).isTrue();
    Threads.together(
        THREADS,
        thread -> {
          for (int i = 0; i < EACH; i++) {
            nanos.addAndGet(250_000_000);
            taken.addAndGet(bucket.tryTake(1) ? 1 : 0);
          }
        });
    while (bucket.tryTake(1)) {
      taken.incrementAndGet();
    }
    assertThat(taken).hasValue(THREADS * EACH * 3 / 4);
  }
}
