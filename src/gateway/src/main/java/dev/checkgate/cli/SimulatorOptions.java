package dev.checkgate.cli;

import dev.checkgate.settings.StartupException;
import dev.checkgate.tools.simulator.Behaviour;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The options that {@code simulate} and {@code demo} share. */
final class SimulatorOptions {
  @Option(
      names = "--latency",
      paramLabel = "RANGE",
      description = "The time that one check takes (default: ${DEFAULT-VALUE}).")
  private String latency = "100ms-200ms";

  @Option(
      names = "--workers",
      paramLabel = "COUNT",
      description = {
        "Checks worked on at once; the rest queue. 0, the default, is unlimited.",
        "150,75@15s halves the count 15 s after the first check."
      })
  private String workers = "0";

  @Option(
      names = "--failures",
      paramLabel = "SHARE",
      description = "The share of checks answered with a 500, from 0 (the default) to 1.")
  private double failures;

  Behaviour behaviour() {
    var range = parsed("--latency", () -> Behaviour.Latency.parse(latency));
    var counts = parsed("--workers", () -> Behaviour.Workers.parse(workers));
    return parsed("--failures", () -> new Behaviour(range, counts, failures));
  }

  static <T> T parsed(String option, Supplier<T> parse) {
    try {
      return parse.get();
    } catch (IllegalArgumentException malformed) {
      throw new StartupException(option + ": " + malformed.getMessage() + ".");
    }
  }
}
