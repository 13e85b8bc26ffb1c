package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.tools.load.wire.Target;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code load} command. */
@Command(
    name = "load",
    sortOptions = false,
    description = "Sends checks at a fixed rate and reports how many were answered on time.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:The run finished and met every gate that was set.",
      "1:A gate was missed.",
      "2:Bad options, or no connection to the target.",
      "3:A gate was missed while the generator was itself the bottleneck."
    })
public final class LoadCommand extends Tool {
  static final int MAX_RATE = 1_000_000;

  @Option(names = "--rate", required = true, paramLabel = "N", description = "Checks a second.")
  private int rate;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      converter = DurationOption.class,
      description = "How long to send. Default: 10s.")
  private Duration duration = Duration.ofSeconds(10);

  @Option(
      names = "--sla",
      paramLabel = "TIME",
      converter = DurationOption.class,
      description = "A 2xx within this is on time. Default: 300ms.")
  private Duration sla = Duration.ofMillis(300);

  @Option(
      names = "--give-up",
      paramLabel = "TIME",
      converter = DurationOption.class,
      description = "Abandon a check after this. Default: 2s more than the SLA.")
  private @Nullable Duration giveUp;

  @Option(
      names = "--mix",
      paramLabel = "PART",
      description = {
        "One part of a weighted mix of headers, reported in its own row. Repeat for up to "
            + MixOption.MAX_PARTS
            + " parts. A part's headers replace those of -H with the same name. The forms are:",
        "  WEIGHT",
        "  'WEIGHT:NAME=VALUE'",
        "  'WEIGHT:NAME=VALUE|NAME=VALUE'",
        "To mark one check in ten:",
        "  --mix '1:X-Priority=critical' --mix 9"
      })
  private List<String> mix = new ArrayList<>();

  @Option(
      names = "--min-on-time",
      paramLabel = "PERCENT",
      description = "Gate: fail if a smaller share of all checks is on time.")
  private @Nullable Double minOnTime;

  @Option(
      names = "--max-p99",
      paramLabel = "TIME",
      converter = DurationOption.class,
      description = "Gate: fail if the 99th percentile is slower.")
  private @Nullable Duration maxP99;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Write a self-contained report with charts.")
  private @Nullable File html;

  @Override
  int run() throws IOException, InterruptedException {
    var plan = new Plan(rate, duration, sla, giveUp == null ? sla.plusSeconds(2) : giveUp);
    require(rate >= 1 && rate <= MAX_RATE, "--rate must be from 1 to " + MAX_RATE);
    require(!duration.isZero() && !sla.isZero(), "--duration and --sla must be above zero");
    require(plan.giveUp().compareTo(sla) >= 0, "--give-up must not be shorter than --sla");
    require(
        minOnTime == null || (minOnTime >= 0 && minOnTime <= 100),
        "--min-on-time must be from 0 to 100");
    requireWritable(html);
    Target target = targetOptions.target(MixOption.parse(mix));

    progress("Warming up the generator; the target gets no checks yet.");
    Result result;
    try (Generator generator = targetOptions.connect(target)) {
      result = generator.run(plan, this::show);
    }
    out().print(Summary.of(result));
    writeJson(result);
    if (html != null) {
      Files.writeString(html.toPath(), LoadReport.html(result));
    }
    List<String> missed = missedGates(result);
    missed.forEach(gate -> out().println("FAILED: " + gate));
    return missed.isEmpty() ? 0 : result.generator().bottleneck() ? 3 : 1;
  }

  private boolean show(Generator.Progress now) {
    progress(
        format(
            "%4d s  sent %,9d  on time %,9d  missed %,9d  in flight %,6d",
            now.second(),
            now.sent(),
            now.onTime(),
            now.ended() - now.onTime(),
            now.sent() - now.ended()));
    return true;
  }

  private List<String> missedGates(Result result) {
    List<String> missed = new ArrayList<>();
    if (minOnTime != null && result.onTimePercent() < minOnTime) {
      missed.add(
          format("%.3f%% on time is below --min-on-time %s", result.onTimePercent(), minOnTime));
    }
    if (maxP99 != null && result.p99Ms() > maxP99.toMillis()) {
      missed.add(
          format("a p99 of %.1f ms is above --max-p99 %dms", result.p99Ms(), maxP99.toMillis()));
    }
    return missed;
  }
}
