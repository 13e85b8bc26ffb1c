package dev.checkgate.simulation;

import dev.checkgate.core.limit.Limit;

/** Makes the stages a plain proxy: nothing is shed, and timeouts open no breaker. */
final class NoLimit implements Limit {
  @Override
  public int limit() {
    return World.CEILING;
  }

  @Override
  public boolean isClearingBacklog(double now) {
    return true;
  }
}
