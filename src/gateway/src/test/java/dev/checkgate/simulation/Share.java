package dev.checkgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

/** A figure, usually a share of the best possible, as it came out over several seeds. */
record Share(double mean, double worst, double most) {
  /**
   * The mean must clear the floor, and no seed may lose more than about twice what the floor
   * allows.
   */
  void assertAbove(double floor) {
    assertAbove(floor, floor * floor);
  }

  void assertAbove(double floor, double floorForWorst) {
    assertThat(mean).as("mean").isGreaterThan(floor);
    assertThat(worst).as("worst seed").isGreaterThan(floorForWorst);
  }
}
