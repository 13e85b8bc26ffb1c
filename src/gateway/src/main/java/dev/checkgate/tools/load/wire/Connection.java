package dev.checkgate.tools.load.wire;

/** A connection of either protocol, as the pool sees it. */
interface Connection {
  boolean hasRoom();

  /** Writes a check, which leaves at the next {@link #flush}. */
  void write(Exchange exchange);

  void flush();
}
