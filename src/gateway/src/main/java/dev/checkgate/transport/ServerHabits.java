package dev.checkgate.transport;

import io.netty.handler.codec.http.HttpHeaders;

/** What connections find out about a server. {@link ConnectionRules} adapts to it. */
interface ServerHabits {
  ServerHabits IGNORED = new ServerHabits() {};

  default void noteSetUp(long nanos) {}

  default void noteHttp1Answer(HttpHeaders head) {}

  default void noteGoAwayAfter(int streams) {}

  default void noteClosedWithoutGoAway(ConnectionHistory connection) {}

  default void noteDroppedAfterReset(long resetAt) {}

  default boolean allowsResets() {
    return true;
  }
}
