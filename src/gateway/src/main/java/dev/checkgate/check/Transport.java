package dev.checkgate.check;

import reactor.core.publisher.Mono;

/** The way to one validator. The last stage of every check that gets that far. */
@FunctionalInterface
public interface Transport {

  /**
   * Sends the check once, under the rules of {@link Checker#check}. It sets no timeout. If it has
   * to connect first, it calls {@link Attempt#noteWritten}.
   */
  Mono<Outcome> send(Attempt attempt);

  /** Lets the calls under way finish, and then closes every connection. It does not block. */
  default void retire() {}
}
