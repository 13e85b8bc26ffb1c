package dev.checkgate.admission;

import dev.checkgate.check.Health;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Sorts calls by when they were sent, and holds each slice of time back until all its calls have
 * ended. Calls taken in the order they end would show the quick ones first and mislead.
 */
final class Slices {
  private static final double LENGTH = 0.2;

  /** A timeout, and a little for a timer that is late. */
  private static final double RIPENING = 1.04;

  private final Window[] ring = new Window[16];
  private double oldestStart = Double.NaN;
  private int oldest;

  Slices() {
    Arrays.setAll(ring, i -> new Window(LENGTH));
  }

  /** Forgets every call sent before now. */
  void restart(double now) {
    Arrays.setAll(ring, i -> new Window(LENGTH));
    oldestStart = now;
  }

  void add(Health health, double latency, int inFlight, double now) {
    double sentAt = now - latency;
    if (Double.isNaN(oldestStart) || sentAt >= oldestStart + ring.length * LENGTH) {
      restart(now - RIPENING);
    }
    if (sentAt >= oldestStart) {
      int ahead = (int) ((sentAt - oldestStart) / LENGTH);
      ring[(oldest + ahead) % ring.length].add(health, latency, inFlight);
    }
  }

  /** Takes out the oldest slice if it is complete. */
  @Nullable Window poll(double now) {
    if (now < oldestStart + LENGTH + RIPENING) {
      return null;
    }
    Window ripe = ring[oldest];
    ring[oldest] = new Window(LENGTH);
    oldest = (oldest + 1) % ring.length;
    oldestStart += LENGTH;
    return ripe;
  }
}
