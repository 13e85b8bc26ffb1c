package dev.checkgate.core.limit;

/**
 * The calls sent in one stretch of time. It is judged only when all have ended, because the quick
 * ones end first and would mislead.
 */
final class Window {
  final Sample calls = new Sample();
  final double openedAt;
  final boolean probe;
  int sent;
  int pending;

  /** Whether a check found no permit. */
  boolean limited;

  Window(double openedAt, boolean probe) {
    this.openedAt = openedAt;
    this.probe = probe;
  }
}
