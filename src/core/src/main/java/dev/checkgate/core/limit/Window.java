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

  /** The checks that found no free permit. */
  int reached;

  Window(double openedAt, boolean probe) {
    this.openedAt = openedAt;
    this.probe = probe;
  }
}
