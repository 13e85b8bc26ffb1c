package dev.checkgate.transport;

import io.netty.handler.codec.http.FullHttpRequest;

/** One connection to a server, used on its event loop only. It reports to its pool. */
interface Connection {
  int MAX_HEADER_BYTES = 32 * 1024;

  ConnectionHistory history();

  /** Whether it carries several exchanges at once. */
  boolean isMultiplexed();

  /** Whether the wire would ever take another request. */
  boolean isUsable();

  /** Whether it would take one now. */
  boolean hasRoom();

  void write(Exchange exchange, FullHttpRequest request);

  /** Gives up an exchange whose answer nobody wants. */
  void abandon(Exchange exchange);

  /** It may reset the socket, to free its port. */
  void close();

  /** Without a reset, which the server might log as an error. */
  default void closeInOrder() {
    close();
  }
}
