package dev.checkgate.bench.harness;

import static dev.checkgate.bench.harness.Scenario.BLOCKING;
import static dev.checkgate.bench.harness.Scenario.COLD;
import static dev.checkgate.bench.harness.Scenario.COLD_RATE;
import static dev.checkgate.bench.harness.Scenario.OVERLOAD;
import static dev.checkgate.bench.harness.Scenario.OVERLOAD_RATE;
import static dev.checkgate.bench.harness.Scenario.OVERLOAD_WORKERS;
import static dev.checkgate.bench.harness.Scenario.SWEEP;
import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.bench.harness.Driver.Recording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Takes one subject through the scenarios. A failure costs only the rows it interrupts. */
final class Experiment {
  /** Unmeasured seconds at the start of a step, in which connection pools grow to its rate. */
  private static final int LEAD_IN = 1;

  private static final double COLLAPSED_PERCENT = 20;
  private static final int WARM_UP_SLICE = 3;

  private interface Part {
    void run() throws IOException, InterruptedException;
  }

  private final Subject subject;
  private final Options options;
  private final Results results;
  private final Consumer<String> progress;
  private final List<Scenario> unfinished = new ArrayList<>();

  Experiment(Subject subject, Options options, Results results, Consumer<String> progress) {
    this.subject = subject;
    this.options = options;
    this.results = results;
    this.progress = progress;
  }

  void run() throws IOException, InterruptedException {
    attempt(this::coldStarts, COLD);
    attempt(this::forwarding, SWEEP, OVERLOAD);
    attempt(this::blocking, BLOCKING);
  }

  private void attempt(Part part, Scenario... scenarios) throws IOException, InterruptedException {
    unfinished.clear();
    for (Scenario scenario : scenarios) {
      if (options.scenarios.contains(scenario) && subject.takesPartIn(scenario)) {
        unfinished.add(scenario);
      }
    }
    try {
      if (!unfinished.isEmpty()) {
        part.run();
      }
    } catch (IOException | RuntimeException e) {
      String why = e instanceof IOException ? String.valueOf(e.getMessage()) : e.toString();
      progress.accept(subject + " skipped: " + why);
      for (Scenario scenario : unfinished) {
        results.skip(subject, scenario, why);
      }
    }
  }

  /** Cold runs have processes of their own, since a collapse leaves a swollen heap behind. */
  private void coldStarts() throws IOException, InterruptedException {
    for (int run = 0; run < options.runs(); run++) {
      try (var validator = new Validator();
          var running = Running.start(subject, validator, options);
          var driver = new Driver(running, "/check")) {
        save(COLD, driver.run(COLD_RATE, options.phase()).sample(COLD_RATE, 0, options.phase()));
      }
    }
  }

  private void forwarding() throws IOException, InterruptedException {
    try (var validator = new Validator();
        var running = Running.start(subject, validator, options)) {
      warmUpAndSweep(running, SWEEP, options.warmUp());
      for (int run = 0; run < options.runs() && unfinished.contains(OVERLOAD); run++) {
        overload(running, validator);
      }
    }
  }

  private void blocking() throws IOException, InterruptedException {
    try (var running = Running.start(subject, null, options)) {
      warmUpAndSweep(running, BLOCKING, options.warmUp() / 2);
    }
  }

  private void warmUpAndSweep(Running running, Scenario scenario, int warmUp)
      throws IOException, InterruptedException {
    try (var driver = new Driver(running, subject.path())) {
      warmUp(driver, subject == Subject.HAPROXY ? WARM_UP_SLICE : warmUp);
      for (int run = 0; run < options.runs() && unfinished.contains(scenario); run++) {
        for (int rate : options.rates(scenario)) {
          int end = LEAD_IN + options.step();
          Sample sample = driver.run(rate, end).sample(rate, LEAD_IN, end);
          save(scenario, sample);
          if (sample.onTimePercent() < COLLAPSED_PERCENT) {
            break;
          }
        }
      }
    }
    unfinished.remove(scenario);
  }

  /** As much load as the subject holds, which leaves its compiler both work and CPU. */
  private void warmUp(Driver driver, int seconds) throws IOException, InterruptedException {
    progress.accept(format("%-14s warming up for %d s", subject, seconds));
    long end = System.nanoTime() + seconds * 1_000_000_000L;
    int rate = 500;
    while (end - System.nanoTime() > 1_000_000_000L) {
      Sample sample = driver.run(rate, WARM_UP_SLICE).sample(rate, 1, WARM_UP_SLICE);
      if (sample.onTimePercent() >= 90) {
        rate = Math.min(4000, rate + 750);
      } else if (sample.onTimePercent() < 50) {
        rate = Math.max(500, rate - 750);
      }
    }
  }

  private void overload(Running running, Validator validator)
      throws IOException, InterruptedException {
    int phase = options.phase();
    var schedule = new StringBuilder(Validator.UNLIMITED);
    for (int i = 0; i < OVERLOAD_WORKERS.size(); i++) {
      schedule.append(format(",%d@%ds", OVERLOAD_WORKERS.get(i), LEAD_IN + i * phase));
    }
    validator.become(Validator.LATENCY, Validator.UNLIMITED);
    running.settle();
    try (var driver = new Driver(running, subject.overloadPath())) {
      recover(driver);
      validator.become(Validator.LATENCY, schedule.toString());
      Recording recording = driver.run(OVERLOAD_RATE, LEAD_IN + OVERLOAD_WORKERS.size() * phase);
      for (int i = 0; i < OVERLOAD_WORKERS.size(); i++) {
        int from = LEAD_IN + i * phase;
        save(OVERLOAD, recording.sample(OVERLOAD_WORKERS.get(i), from, from + phase));
      }
    }
  }

  /** The validator's schedule starts at its first check, which no leftover or stall may shift. */
  private static void recover(Driver driver) throws IOException, InterruptedException {
    for (int tries = 0; tries < 5; tries++) {
      if (driver.run(500, 1).result().onTimePercent() >= 95) {
        return;
      }
    }
    throw new IOException("it did not recover from the load before");
  }

  private void save(Scenario scenario, Sample sample) throws IOException {
    results.add(subject, scenario, sample);
    progress.accept(
        format(
            "%-14s %-8s %4d%s  on time %4.0f/s %5.1f%%  answered %4.0f/s  p99 %4.0f ms  CPU %4.0f us  %4.0f MiB  %4d threads%s",
            subject,
            scenario,
            sample.step(),
            scenario == OVERLOAD ? " w" : "/s",
            sample.onTimePerSecond(),
            sample.onTimePercent(),
            sample.answeredPerSecond(),
            sample.p99Ms(),
            sample.cpuMicros(),
            sample.residentMib(),
            sample.threads(),
            sample.generatorLagged() ? "  (generator lagged)" : ""));
  }
}
