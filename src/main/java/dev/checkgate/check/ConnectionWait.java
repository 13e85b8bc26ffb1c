package dev.checkgate.check;

/**
 * How long requests that have since been written waited for their connections. The validator did
 * not have that time. The check's loop adds to it, and any loop may read it.
 */
public final class ConnectionWait {
  private volatile long nanos;

  public long nanos() {
    return nanos;
  }

  void add(long more) {
    long before = nanos;
    nanos = before + more;
  }
}
