package dev.checkgate.quota;

import java.time.Duration;
import reactor.core.publisher.Mono;

/** The fleet's one token bucket. */
interface FleetBucket {
  /**
   * Takes what the bucket holds, up to {@code most}. If that is less than {@code least}, it books
   * {@code least} against permits to come, behind the instances that booked earlier. Booking makes
   * busy instances take turns; otherwise the one whose timer fires first would get everything.
   *
   * <p>It always ends, with a grant or with an error whose message is fit for a log.
   */
  Mono<Grant> take(int least, int most);

  /** Lets go of any connection. */
  default void disconnect() {}

  /** Permits that may be spent once the delay has passed. */
  record Grant(int permits, Duration delay) {}
}
