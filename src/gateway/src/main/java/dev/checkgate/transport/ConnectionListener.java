package dev.checkgate.transport;

import dev.checkgate.core.Cause;
import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/** A pool, as its {@link Dialer} and its connections see it. They report on its event loop. */
interface ConnectionListener {
  ServerHabits habits();

  /** The connection takes {@code room} exchanges at once. */
  void opened(Connection connection, int room);

  /** The failure is null if there was no address to try. */
  void notOpened(Cause cause, @Nullable Throwable failure);

  void answered(Connection connection, Exchange exchange, HttpHeaders trailers);

  /** The exchange was cancelled, or it failed. */
  void unanswered(Connection connection, Exchange exchange);

  /** An HTTP/2 connection may have room again. */
  void gainedRoom(Connection connection);
}
