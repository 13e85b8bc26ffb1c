package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.tools.load.Judgement.Gate;
import dev.checkgate.tools.load.wire.Target;
import java.io.IOException;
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
      "3:A gate was missed while the generator was itself the bottleneck.",
      "130, 143:Ctrl-C or SIGTERM. The reports cover the run so far."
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
      names = "--arrivals",
      paramLabel = "even|poisson",
      description = "Even intervals, or random ones as from many callers. Default: even.")
  private Plan.Arrivals arrivals = Plan.Arrivals.EVEN;

  @Option(
      names = "--sla",
      paramLabel = "TIME",
      converter = DurationOption.class,
      description = "An answer within this is on time. Default: 300ms.")
  private Duration sla = Duration.ofMillis(300);

  @Option(
      names = "--give-up",
      paramLabel = "TIME",
      converter = DurationOption.class,
      description = "Abandon a check after this. Default: 2s more than the SLA or --max-p99.")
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
      description =
          "Gate: fail if the 99th percentile of all checks is slower, or none is answered.")
  private @Nullable Duration maxP99;

  @Override
  int run() throws IOException, InterruptedException {
    // A check that is abandoned any sooner would count as quick enough.
    Duration slowest = maxP99 == null || maxP99.compareTo(sla) < 0 ? sla : maxP99;
    var plan =
        new Plan(rate, duration, sla, giveUp == null ? slowest.plusSeconds(2) : giveUp, arrivals);
    require(rate >= 1 && rate <= MAX_RATE, "--rate must be from 1 to " + MAX_RATE);
    require(!duration.isZero() && !sla.isZero(), "--duration and --sla must be above zero");
    require(
        plan.giveUp().compareTo(slowest) >= 0,
        "--give-up must not be shorter than --sla or --max-p99");
    require(
        minOnTime == null || (minOnTime >= 0 && minOnTime <= 100),
        "--min-on-time must be from 0 to 100");
    Target target = targetOptions.target(MixOption.parse(mix));

    Judgement judged;
    try (Generator generator = connect(target)) {
      Result result = generator.run(plan, this::show);
      judged = Judgement.of(result, gates(result), generator.interrupted());
    }
    out().print(Summary.of(judged));
    writeReports(judged, () -> LoadReport.html(judged));
    return judged.exitCode();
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

  private List<Gate> gates(Result run) {
    List<Gate> gates = new ArrayList<>();
    if (minOnTime != null) {
      boolean met = run.onTimePercent() >= minOnTime;
      gates.add(
          new Gate(
              "--min-on-time",
              met,
              format(
                  "%.3f%% on time %s --min-on-time %s",
                  run.onTimePercent(), met ? "reaches" : "is below", minOnTime)));
    }
    if (maxP99 != null) {
      boolean quick = run.p99Ms() <= maxP99.toMillis();
      boolean answered = run.success().count() > 0;
      gates.add(
          new Gate(
              "--max-p99",
              quick && answered,
              quick && !answered
                  ? "no check got an answer, so --max-p99 would measure only refusals"
                  : format(
                      "a p99 of %.1f ms is %s --max-p99 %dms, counting all checks",
                      run.p99Ms(), quick ? "within" : "above", maxP99.toMillis())));
    }
    return gates;
  }
}
