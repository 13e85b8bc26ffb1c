package dev.checkgate.bench.harness;

import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.tools.load.Generator;
import dev.checkgate.tools.load.Plan;
import dev.checkgate.tools.load.Result;
import dev.checkgate.tools.load.wire.Target;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The harness's entry point. */
@Command(
    name = "compare",
    sortOptions = false,
    description = "Compares platform threads, virtual threads and reactive gateways on one job.")
public final class Compare implements Callable<Integer> {
  @Mixin private Options options = new Options();

  @Option(
      names = "--check",
      description = "Lint, and check that each subject answers. Measures nothing.")
  private boolean check;

  @Option(names = "--report-only", description = "Write the reports again from results.json.")
  private boolean reportOnly;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final long began = System.nanoTime();

  public static void main(String[] args) {
    // An interrupted comparison must leave no subject behind.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
    System.exit(new CommandLine(new Compare()).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!options.valid()) {
      System.err.println(
          "Counts, rates and seconds must be above zero, and a step or phase at most 180.");
      return 2;
    }
    return check ? checkAnswers() : compare();
  }

  private int checkAnswers() throws InterruptedException {
    int status = 0;
    for (Subject subject : options.subjects) {
      try {
        AnswerCheck.run(subject, options);
        progress(subject + " answers");
      } catch (IOException e) {
        progress(subject + " FAILED: " + e.getMessage());
        status = 1;
      }
    }
    return status;
  }

  private int compare() throws IOException, InterruptedException {
    var results = new Results(options.out(), options.describe());
    List<Subject> subjects = reportOnly ? List.of() : options.subjects.stream().distinct().toList();
    if (!subjects.isEmpty()) {
      warmUpHarness();
    }
    for (Subject subject : subjects) {
      progress(
          format("%s (%d of %d)", subject.title, subjects.indexOf(subject) + 1, subjects.size()));
      new Experiment(subject, options, results, this::progress).run();
      Report.write(results, options.out());
    }
    Report.write(results, options.out());
    progress("The report is " + options.out().resolve("report.html"));
    return 0;
  }

  /** Or the first subject would share the cores with the harness's own compiler. */
  private void warmUpHarness() throws IOException, InterruptedException {
    progress("Warming up the load generator and the validator");
    try (var validator = new Validator();
        var generator =
            new Generator(Target.of(URI.create("http://" + validator.address()), 3000))) {
      Duration stretch = Duration.ofSeconds(options.quick ? 2 : 3);
      // Half of these are abandoned, so that reconnecting is compiled before a subject causes it.
      Duration impatient = Duration.ofMillis(150);
      for (int rate : List.of(1000, 4000, 8000)) {
        generator.run(new Plan(rate / 2, stretch, impatient, impatient), progress -> true);
        Result run =
            generator.run(
                new Plan(rate, stretch, Driver.SLA, Duration.ofSeconds(1)), progress -> true);
        progress(
            format(
                "%-14s with no subject between, %d/s: %.1f%% on time",
                "harness", rate, run.onTimePercent()));
      }
    }
  }

  private void progress(String line) {
    long seconds = (System.nanoTime() - began) / 1_000_000_000;
    System.out.println(format("%2d:%02d  %s", seconds / 60, seconds % 60, line));
  }
}
