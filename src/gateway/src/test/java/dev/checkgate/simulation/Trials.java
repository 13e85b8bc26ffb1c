package dev.checkgate.simulation;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs a scenario in several seeded worlds. {@code -Dsimulation.seeds=20} runs more. */
final class Trials {
  static final int SEEDS = Integer.getInteger("simulation.seeds", 3);

  private Trials() {}

  /**
   * For a scenario that looks for rare states: so many seeds in CI's sweep, and a few elsewhere.
   */
  static int sweep(int seeds) {
    return Boolean.getBoolean("sweep") ? Math.max(seeds, SEEDS) : SEEDS;
  }

  /** For what must hold in every world. */
  static void each(Consumer<World> scenario) {
    for (int seed = 1; seed <= SEEDS; seed++) {
      scenario.accept(new World(seed));
    }
  }

  /** Prints the mean and the worst of each share that the scenario measures. */
  static List<Share> shares(String name, Function<World, List<Double>> scenario) {
    return shares(name, SEEDS, scenario);
  }

  static List<Share> shares(String name, int seeds, Function<World, List<Double>> scenario) {
    List<DoubleSummaryStatistics> shares = new ArrayList<>();
    for (int seed = 1; seed <= seeds; seed++) {
      List<Double> measured = scenario.apply(new World(seed));
      for (int i = 0; i < measured.size(); i++) {
        if (i == shares.size()) {
          shares.add(new DoubleSummaryStatistics());
        }
        shares.get(i).accept(measured.get(i));
      }
    }
    StringBuilder row = new StringBuilder("| " + name + " |");
    for (DoubleSummaryStatistics share : shares) {
      row.append(" %.0f (%.0f) |".formatted(100 * share.getAverage(), 100 * share.getMin()));
    }
    System.out.println(row);
    return shares.stream()
        .map(each -> new Share(each.getAverage(), each.getMin(), each.getMax()))
        .toList();
  }
}
