package dev.checkgate.bench.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What to run and for how long. Where two defaults are given, the second is the quick mode's. */
final class Options {
  @Option(
      names = "--quick",
      description = "One short run of everything: a first look, not figures to quote.")
  boolean quick;

  @Option(
      names = "--subjects",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Subject> subjects = List.of(Subject.values());

  @Option(
      names = "--scenarios",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Scenario> scenarios = List.of(Scenario.values());

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description =
          "Results go here, replacing only the rows that are run. Default: src/bench/target/full or quick.")
  private @Nullable Path out;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Repeats of each measurement. Default: 2 or 1.")
  private @Nullable Integer runs;

  @Option(
      names = "--rates",
      split = ",",
      paramLabel = "N",
      description =
          "The sweep. Default: 1000,2000,3000,4000,5000,6000,8000 or 1000,3000,5000,8000.")
  private @Nullable List<Integer> rates;

  @Option(
      names = "--blocking-rates",
      split = ",",
      paramLabel = "N",
      description = "Default: 1000,2000,5000,8000 or 1000,5000.")
  private @Nullable List<Integer> blockingRates;

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "Load before measuring; half for the blocking check. Default: 21 or 6.")
  private @Nullable Integer warmUp;

  @Option(
      names = "--step",
      paramLabel = "SECONDS",
      description = "Measured at each rate. Default: 6 or 2.")
  private @Nullable Integer step;

  @Option(
      names = "--phase",
      paramLabel = "SECONDS",
      description = "The cold start, and each capacity under overload. Default: 10 or 2.")
  private @Nullable Integer phase;

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description = "For every JVM subject. Repeatable.")
  List<String> jvmOptions = new ArrayList<>();

  Path out() {
    return out != null
        ? out
        : Subject.CHECKOUT.resolve("src/bench/target").resolve(quick ? "quick" : "full");
  }

  int runs() {
    return choose(runs, 2, 1);
  }

  List<Integer> rates(Scenario scenario) {
    List<Integer> chosen =
        scenario == Scenario.BLOCKING
            ? choose(blockingRates, List.of(1000, 2000, 5000, 8000), List.of(1000, 5000))
            : choose(
                rates,
                List.of(1000, 2000, 3000, 4000, 5000, 6000, 8000),
                List.of(1000, 3000, 5000, 8000));
    return chosen.stream().distinct().sorted().toList();
  }

  int warmUp() {
    return choose(warmUp, 21, 6);
  }

  int step() {
    return choose(step, 6, 2);
  }

  int phase() {
    return choose(phase, 10, 2);
  }

  boolean valid() {
    return List.of(
                runs(),
                warmUp(),
                step(),
                phase(),
                rates(Scenario.SWEEP).getFirst(),
                rates(Scenario.BLOCKING).getFirst())
            .stream()
            .allMatch(value -> value > 0)
        && Math.max(step(), phase()) <= 180;
  }

  /** Saved with each row, since merged rows may come from different runs. */
  String describe() {
    return "%s %s, %d cores, JDK %s; runs: %d, warm-up: %d s, step: %d s, phase: %d s%s"
        .formatted(
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("java.version"),
            runs(),
            warmUp(),
            step(),
            phase(),
            jvmOptions.isEmpty() ? "" : "; " + String.join(" ", jvmOptions));
  }

  private <T> T choose(@Nullable T given, T full, T brief) {
    return given != null ? given : quick ? brief : full;
  }
}
