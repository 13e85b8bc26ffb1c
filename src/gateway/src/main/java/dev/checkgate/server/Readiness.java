package dev.checkgate.server;

/** What {@code /healthz} says. Checks are served in every phase. */
public final class Readiness {

  /** The phases, in order. */
  public enum Phase {
    STARTING,
    READY,
    DRAINING
  }

  private volatile Phase phase = Phase.STARTING;

  public Phase phase() {
    return phase;
  }

  /** Phases only move on: a warm-up that ends during the drain changes nothing. */
  public synchronized void enter(Phase next) {
    if (next.compareTo(phase) > 0) {
      phase = next;
    }
  }
}
