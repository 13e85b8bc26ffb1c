package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.tools.load.CapacitySearch.Finding;
import dev.checkgate.tools.load.wire.Target;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code size} command. */
@Command(
    name = "size",
    sortOptions = false,
    description = {
      "Finds what a validator can take within the timeout, and prints the settings to use.",
      "It overloads the validator for moments, so keep it away from live traffic."
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:A capacity was found.",
      "1:No rate held.",
      "2:Bad options, or no connection to the validator.",
      "130, 143:Ctrl-C or SIGTERM. The reports cover the steps so far."
    })
public final class SizeCommand extends Tool {
  /** With the advised margin, this makes the gateway's longest SLA. */
  private static final Duration MAX_TIMEOUT = Duration.ofMinutes(50);

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = DurationOption.class,
      description = "Only an answer within this counts. Default: 250ms.")
  private Duration timeout = Duration.ofMillis(250);

  @Option(
      names = "--max-rate",
      paramLabel = "N",
      description = "Never send more checks a second. Default: 10000.")
  private int maxRate = 10_000;

  @Option(
      names = "--min-on-time",
      paramLabel = "PERCENT",
      description = "The share that must count for a rate to hold. Default: 99.")
  private double minOnTime = 99;

  @Option(
      names = "--step",
      paramLabel = "TIME",
      converter = DurationOption.class,
      description = "How long each rate is tried. Default: 3s, or 8 timeouts if longer.")
  private @Nullable Duration step;

  @Override
  int run() throws IOException, InterruptedException {
    require(
        maxRate >= 1 && maxRate <= LoadCommand.MAX_RATE,
        "--max-rate must be from 1 to " + LoadCommand.MAX_RATE);
    require(minOnTime > 0 && minOnTime <= 100, "--min-on-time must be above 0 and at most 100");
    require(
        !timeout.isZero() && !Duration.ZERO.equals(step),
        "--timeout and --step must be above zero");
    require(timeout.compareTo(MAX_TIMEOUT) <= 0, "--timeout must be at most 50m");
    Target target = targetOptions.target(List.of());
    String subtitle =
        format(
            "%s %s · poisson arrivals · %s",
            target.request().grpc() ? "gRPC" : target.request().method(),
            target.label(),
            Instant.now().truncatedTo(ChronoUnit.SECONDS));

    SizeSummary summary;
    try (Generator generator = connect(target)) {
      progress(format("%8s %9s %9s %9s", "Rate", "On time", "Mean ms", "p99 ms"));
      Finding found = CapacitySearch.find(maxRate, rate -> attempt(generator, rate));
      summary =
          new SizeSummary(
              Advice.of(found, target, timeout),
              generator.expected().label(),
              timeout.toMillis(),
              maxRate);
    }
    out().print(summary.text());
    writeReports(summary.advice(), () -> SizeReport.html(summary, subtitle));
    return summary.advice().finding().capacity() > 0 ? 0 : 1;
  }

  /** A queue needs several round trips to show, so a slow validator gets longer steps. */
  static Plan plan(int rate, Duration timeout, @Nullable Duration step) {
    // Late answers are awaited, so that the next step finds the validator's queue empty.
    Duration drain = longer(Duration.ofSeconds(10), timeout.multipliedBy(12));
    return new Plan(
        rate,
        step == null ? longer(Duration.ofSeconds(3), timeout.multipliedBy(8)) : step,
        timeout,
        timeout.plus(drain),
        Plan.Arrivals.POISSON);
  }

  private Optional<Step> attempt(Generator generator, int rate) throws InterruptedException {
    Result run = generator.run(plan(rate, timeout, step), now -> !clearlyLost(now));
    if (generator.interrupted()) {
      return Optional.empty();
    }
    Step tried = Step.of(run, minOnTime);
    progress(
        format(
            "%,8d %8.1f%% %9.1f %9.1f  %s",
            rate, tried.onTimePercent(), tried.meanMs(), tried.p99Ms(), tried.inWords()));
    return Optional.of(tried);
  }

  /** Such a step ends early, to spare the validator. Errors outrun answers in the first timeout. */
  private boolean clearlyLost(Generator.Progress now) {
    return now.second() > timeout.toSeconds()
        && now.onTime() < now.ended() * minOnTime / 100 * 0.75;
  }

  private static Duration longer(Duration one, Duration other) {
    return one.compareTo(other) > 0 ? one : other;
  }
}
