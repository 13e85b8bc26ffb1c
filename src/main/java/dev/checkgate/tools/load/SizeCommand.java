package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.tools.load.CapacitySearch.Finding;
import dev.checkgate.tools.load.CapacitySearch.Step;
import dev.checkgate.tools.load.CapacitySearch.Verdict;
import dev.checkgate.tools.load.Result.Slice;
import dev.checkgate.tools.load.wire.Target;
import io.netty.handler.codec.http.HttpMethod;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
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
      "2:Bad options, or no connection to the validator."
    })
public final class SizeCommand extends Tool {
  /** Late answers are awaited, so that the next step finds the validator's queue empty. */
  private static final Duration DRAIN = Duration.ofSeconds(10);

  /** Latency that grows by 20 ms a second means a rate 2% above what the validator finishes. */
  private static final double MAX_GROWTH_MS_PER_SECOND = 20;

  /** The misses that a lower rate can cure. */
  private static final Pattern SIGNS_OF_LOAD =
      Pattern.compile(
          "(2..|OK) late|no-answer|not-sent"
              + "|(429|503|504|RESOURCE_EXHAUSTED|UNAVAILABLE|DEADLINE_EXCEEDED).*");

  private static final int SLA_MARGIN_MS = 50;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = DurationOption.class,
      description = "Only a 2xx within this counts. Default: 250ms.")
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
      description = "How long each rate is tried. Default: 3s.")
  private Duration step = Duration.ofSeconds(3);

  @Override
  int run() throws IOException, InterruptedException {
    require(
        maxRate >= 1 && maxRate <= LoadCommand.MAX_RATE,
        "--max-rate must be from 1 to " + LoadCommand.MAX_RATE);
    require(minOnTime > 0 && minOnTime <= 100, "--min-on-time must be above 0 and at most 100");
    require(!timeout.isZero() && !step.isZero(), "--timeout and --step must be above zero");
    Target target = targetOptions.target(List.of());

    progress("Warming up the generator; the validator gets no checks yet.");
    Finding finding;
    try (Generator generator = targetOptions.connect(target)) {
      progress(format("%8s %9s %9s %9s", "Rate", "On time", "Mean ms", "p99 ms"));
      finding = CapacitySearch.find(maxRate, rate -> attempt(generator, rate));
    }
    writeJson(finding);
    if (finding.capacity() == 0) {
      Step last = finding.steps().get(finding.steps().size() - 1);
      out()
          .println(
              format(
                  "No rate held: at %d a second, %.1f%% got %s within %d ms; the commonest miss was '%s'.%n"
                      + "Check the URL, --method, --body and --header; or allow for it with --timeout or --min-on-time.",
                  last.rate(),
                  last.onTimePercent(),
                  Summary.success(target.request().grpc()),
                  timeout.toMillis(),
                  last.commonestMiss()));
      return 1;
    }
    print(target, finding);
    return 0;
  }

  private Step attempt(Generator generator, int rate) throws InterruptedException {
    // A step that is clearly lost ends early, to spare the validator.
    Result run =
        generator.run(
            new Plan(rate, step, timeout, timeout.plus(DRAIN)),
            now -> now.ended() - now.onTime() <= now.ended() * (1 - minOnTime / 100 * 0.75));
    Step tried = judge(run, minOnTime);
    String verdict = tried.verdict().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    progress(
        format(
            "%,8d %8.1f%% %9.1f %9.1f  %s",
            rate,
            tried.onTimePercent(),
            tried.meanMs(),
            tried.p99Ms(),
            tried.verdict() == Verdict.HELD ? verdict : verdict + ": " + tried.commonestMiss()));
    return tried;
  }

  static Step judge(Result run, double minOnTime) {
    String miss = run.outcomes().keySet().stream().filter(Outcomes::isMiss).findFirst().orElse("");
    Verdict verdict = verdict(run, miss, minOnTime);
    boolean onlyQueue = verdict != Verdict.HELD && run.onTimePercent() >= minOnTime;
    return new Step(
        run.rate(),
        verdict,
        run.onTimePercent(),
        run.success().meanMs(),
        run.success().p99Ms(),
        onlyQueue ? "a growing queue" : miss);
  }

  private static Verdict verdict(Result run, String commonestMiss, double minOnTime) {
    if (run.onTimePercent() >= minOnTime) {
      return queueGrows(run.timeline()) ? Verdict.MISSED : Verdict.HELD;
    }
    if (run.generator().bottleneck()) {
      return Verdict.GENERATOR_BOUND;
    }
    if (!SIGNS_OF_LOAD.matcher(commonestMiss).matches()) {
      return Verdict.ERRORS;
    }
    return run.onTimePercent() < minOnTime * 0.9 ? Verdict.OVERWHELMED : Verdict.MISSED;
  }

  /** A fast validator can be well over capacity for a whole step before anything is late. */
  private static boolean queueGrows(List<Slice> timeline) {
    Slice first = timeline.get(0);
    Slice last = timeline.get(timeline.size() - 1);
    double growth = last.success().meanMs() - first.success().meanMs();
    // The mean of a few samples wanders by itself.
    double noise =
        2 * (first.success().p99Ms() - first.success().p50Ms()) / Math.sqrt((double) last.sent());
    return growth > MAX_GROWTH_MS_PER_SECOND * (last.startS() - first.startS()) + noise;
  }

  private void print(Target target, Finding found) {
    out()
        .println(
            format(
                "%nCapacity   %s%,d checks a second within %d ms",
                found.atLeast() ? "at least " : "", found.capacity(), timeout.toMillis()));
    out()
        .println(
            format(
                "In flight  %,d, by Little's law: %,d a second x %.0f ms without queueing",
                found.inFlight(), found.capacity(), found.unloadedMeanMs()));
    if (found.atLeast()) {
      out()
          .println(
              (found.capacity() == maxRate
                      ? "The search ended at --max-rate"
                      : "The generator was itself the bottleneck")
                  + ", so the validator may take more than these settings allow.");
    }
    out().println(format("%nSettings for one gateway; divide the last two among several:%n"));
    HttpMethod method = target.request().method();
    if (target.request().grpc()) {
      // A gRPC client cannot be pointed at the default path.
      out().println("checkgate.path=" + target.url().getRawPath());
    } else if (!method.equals(HttpMethod.POST)) {
      out().println("checkgate.methods=" + method);
    }
    out().println("checkgate.validator.urls=" + target.label());
    out().println("checkgate.validator.timeout=" + timeout.toMillis() + "ms");
    out().println("checkgate.sla=" + (timeout.toMillis() + SLA_MARGIN_MS) + "ms");
    out().println("checkgate.bulkhead.max-concurrent=" + found.maxConcurrent());
    out().println("checkgate.rate-limit.per-second=" + found.capacity());
  }
}
