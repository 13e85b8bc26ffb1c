package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.tools.load.Result.Group;
import dev.checkgate.tools.load.Result.Slice;
import dev.checkgate.tools.load.page.Chart;
import dev.checkgate.tools.load.page.Chart.Point;
import dev.checkgate.tools.load.page.Page;
import dev.checkgate.tools.load.page.Table;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** A run as one HTML page. */
final class LoadReport {
  private static final String GREEN = "#0f8a5f";
  private static final String AMBER = "#d98a00";
  private static final String BLUE = "#2563c9";
  private static final String RED = "#cf3535";

  private LoadReport() {}

  static String html(Result run) {
    var page =
        new Page(
            "Load report",
            Summary.subject(run) + " · " + Summary.conditions(run) + " · " + run.startedAt());
    Summary.warnings(run).forEach(page::warning);
    page.figure(Summary.percentOnTime(run), format("on time, within %.0f ms", run.slaMs()))
        .figure(
            format("%,.0f/s", run.onTime() / run.durationS()),
            format("on time: %,d of %,d", run.onTime(), run.sent()))
        .figure(format("%,.0f ms", run.p50Ms()), "median")
        .figure(format("%,.0f ms", run.p99Ms()), "99th percentile")
        .figure(format("%,.0f ms", run.maxMs()), "slowest");
    if (!run.mix().isEmpty()) {
      var parts = new Table(MixTable.head(run.grpc()));
      run.mix().forEach(part -> parts.row(MixTable.row(part, "\n")));
      page.section("Mix", "Each part's share on time is of the checks that it offered.")
          .table(parts);
    }
    page.section("Over time", "Each check counts in the second in which it was due.")
        .charts(outcomes(run), latency(run))
        .section(
            "Outcomes",
            run.grpc()
                ? "By grpc-status. Only OK can be on time."
                : "A fallback answer is listed as degraded and is not on time.")
        .table(table("Outcome", run.outcomes(), run.sent()));
    if (!run.backends().isEmpty()) {
      page.section("Backends", "The 2xx answers, by their backend member.")
          .table(table("Backend", run.backends(), run.sent()));
    }
    return page.section(
            "Distribution",
            format(
                "Every check, however it ended, timed from when it was due. The generator's own lag was %.1f ms at p99.",
                run.generator().lagP99Ms()))
        .charts(distribution(run))
        .html();
  }

  private static Chart outcomes(Result run) {
    List<Slice> all = run.timeline();
    return new Chart("Checks a second", "seconds")
        .guide("offered", points(all, slice -> run.rate()))
        .line("late", AMBER, points(all, slice -> slice.late() / slice.seconds()))
        .line("refused", BLUE, points(all, slice -> slice.refused() / slice.seconds()))
        .line("failed", RED, points(all, slice -> slice.failed() / slice.seconds()))
        .line("on time", GREEN, points(all, slice -> slice.onTime() / slice.seconds()));
  }

  private static Chart latency(Result run) {
    List<Slice> answered =
        run.timeline().stream().filter(slice -> slice.success().count() > 0).toList();
    return new Chart("Latency of " + Summary.success(run.grpc()) + " answers, ms", "seconds")
        .guide("SLA", points(run.timeline(), slice -> run.slaMs()))
        .line("p50", BLUE, points(answered, slice -> slice.success().p50Ms()))
        .line("p99", AMBER, points(answered, slice -> slice.success().p99Ms()));
  }

  /** The axis counts nines, which gives the tail most of the room. */
  private static Chart distribution(Result run) {
    List<Point> curve =
        run.percentiles().stream()
            .map(at -> new Point(2 - Math.log10(100 - at.percentile()), at.ms()))
            .toList();
    return new Chart("Latency by percentile, ms", "percentile")
        .wide()
        .ticks(
            Map.of(0.0, "0", Math.log10(2), "50", 1.0, "90", 2.0, "99", 3.0, "99.9", 4.0, "99.99"))
        .guide("SLA", List.of(new Point(0, run.slaMs()), new Point(4, run.slaMs())))
        .line("all checks", BLUE, curve);
  }

  private static List<Point> points(List<Slice> slices, ToDoubleFunction<Slice> value) {
    return slices.stream()
        .map(slice -> new Point(slice.startS(), value.applyAsDouble(slice)))
        .toList();
  }

  private static Table table(String title, Map<String, Group> groups, long sent) {
    var table = new Table(List.of(title, "Checks", "Share", "p50 ms", "p99 ms"));
    groups.forEach(
        (label, group) ->
            table.row(
                List.of(
                    label,
                    format("%,d", group.count()),
                    format("%.2f%%", 100.0 * group.count() / sent),
                    format("%,.1f", group.p50Ms()),
                    format("%,.1f", group.p99Ms()))));
    return table;
  }
}
