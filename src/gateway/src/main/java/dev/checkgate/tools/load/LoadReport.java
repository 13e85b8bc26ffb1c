package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.page.Chart.AMBER;
import static dev.checkgate.tools.load.page.Chart.BLUE;
import static dev.checkgate.tools.load.page.Chart.GREEN;
import static dev.checkgate.tools.load.page.Chart.RED;
import static dev.checkgate.tools.load.page.Text.format;
import static dev.checkgate.tools.load.page.Text.milliseconds;

import dev.checkgate.tools.load.Result.Group;
import dev.checkgate.tools.load.Result.Slice;
import dev.checkgate.tools.load.page.Chart;
import dev.checkgate.tools.load.page.Chart.Point;
import dev.checkgate.tools.load.page.Page;
import dev.checkgate.tools.load.page.Page.Tone;
import dev.checkgate.tools.load.page.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** A run as one HTML page. */
final class LoadReport {
  private LoadReport() {}

  static String html(Judgement judged) {
    Result run = judged.run();
    var page =
        new Page(
            "Load report",
            Summary.subject(run) + " · " + Summary.conditions(run) + " · " + run.startedAt());
    verdict(page, judged);
    Summary.warnings(run).forEach(page::warning);
    Group answers = run.success();
    boolean answered = answers.count() > 0;
    page.figure(
            Summary.percentOnTime(run),
            format("on time: %s within %,.0f ms", run.expect(), run.slaMs()))
        .figure(
            format("%,.0f/s", run.onTime() / run.durationS()),
            format("on time: %,d of %,d", run.onTime(), run.sent()))
        .figure(
            answered ? milliseconds(answers.p50Ms()) : "none",
            "median of " + run.expect() + " answers")
        .figure(
            answered ? milliseconds(answers.p99Ms()) : "none",
            "p99 of " + run.expect() + " answers");
    if (!run.mix().isEmpty()) {
      var parts = new Table(MixTable.head(run.expect()));
      run.mix().forEach(part -> parts.row(MixTable.row(part, "\n")));
      page.section("Mix", "Each part's share on time is of the checks that it offered.")
          .table(parts);
    }
    page.section("Over time", "Each check counts in the second in which it was due.")
        .charts(outcomes(run), latency(run))
        .section(
            "Outcomes",
            "Only "
                + run.expect()
                + " can be on time, as --expect sets. A gateway's refusal or fallback never is.")
        .table(table("Outcome", run.outcomes(), run.sent()));
    if (!run.backends().isEmpty()) {
      page.section("Backends", "The answers, by their backend member.")
          .table(table("Backend", run.backends(), run.sent()));
    }
    return page.section(
            "Distribution",
            format(
                "Timed from when each check was due. All checks include refused and failed ones. The generator's own lag was %.1f ms at p99.",
                run.generator().lagP99Ms()))
        .charts(distribution(run))
        .html();
  }

  private static void verdict(Page page, Judgement judged) {
    Result run = judged.run();
    List<String> lines = new ArrayList<>();
    judged.gates().forEach(gate -> lines.add((gate.met() ? "Met: " : "Missed: ") + gate.text()));
    long missed = run.sent() - run.onTime();
    if (missed > 0) {
      lines.add(
          format(
              "%,d of %,d checks were not on time. The commonest miss was '%s'.",
              missed, run.sent(), run.commonestMiss()));
    }
    switch (judged.verdict()) {
      case PASSED -> page.verdict(Tone.GOOD, "Passed", lines);
      case FAILED -> page.verdict(Tone.BAD, "Failed", lines);
      case INCONCLUSIVE ->
          page.verdict(Tone.UNSURE, "Inconclusive: the generator was the bottleneck", lines);
      case INTERRUPTED ->
          page.verdict(Tone.UNSURE, format("Interrupted after %,.1f s", run.durationS()), lines);
      case NO_GATES -> {
        lines.add("No gate was set. With --min-on-time or --max-p99, a run passes or fails.");
        page.verdict(
            missed == 0 ? Tone.GOOD : Tone.UNSURE,
            missed == 0 ? "Every check was on time" : "Not every check was on time",
            lines);
      }
    }
  }

  private static Chart outcomes(Result run) {
    var chart =
        new Chart("Checks a second", "seconds")
            .guide("offered", points(run.timeline(), slice -> slice.sent() / slice.seconds()));
    lineIfAny(chart, "on time", GREEN, run, Slice::onTime);
    lineIfAny(chart, "late", AMBER, run, Slice::late);
    lineIfAny(chart, "refused", BLUE, run, Slice::refused);
    lineIfAny(chart, "failed", RED, run, Slice::failed);
    return chart;
  }

  private static void lineIfAny(
      Chart chart, String name, String colour, Result run, ToDoubleFunction<Slice> count) {
    if (run.timeline().stream().mapToDouble(count).sum() > 0) {
      chart.line(
          name,
          colour,
          points(run.timeline(), slice -> count.applyAsDouble(slice) / slice.seconds()));
    }
  }

  private static Chart latency(Result run) {
    List<Slice> all = run.timeline();
    var chart =
        new Chart("Latency of " + run.expect() + " answers, ms", "seconds")
            .guide("SLA", points(all, slice -> run.slaMs()))
            .line("p50", BLUE, points(all, ifAnswered(Group::p50Ms)))
            .line("p99", AMBER, points(all, ifAnswered(Group::p99Ms)));
    double half = all.get(0).seconds() / 2;
    all.stream()
        .filter(slice -> slice.sent() > 0 && slice.success().count() == 0)
        .forEach(slice -> chart.shade("no answers", slice.startS() - half, slice.startS() + half));
    return chart;
  }

  private static ToDoubleFunction<Slice> ifAnswered(ToDoubleFunction<Group> latency) {
    return slice ->
        slice.success().count() == 0 ? Chart.GAP : latency.applyAsDouble(slice.success());
  }

  /** The axis counts nines, which gives the tail most of the room. */
  private static Chart distribution(Result run) {
    var chart =
        new Chart("Latency by percentile, ms", "percentile")
            .ticks(
                Map.of(
                    0.0, "0", Math.log10(2), "50", 1.0, "90", 2.0, "99", 3.0, "99.9", 4.0, "99.99"))
            .guide("SLA", List.of(new Point(0, run.slaMs()), new Point(4, run.slaMs())));
    if (run.success().count() < run.sent()) {
      chart.line("all checks", BLUE, byNines(run.percentiles()));
    }
    return chart.line(run.expect() + " answers", GREEN, byNines(run.successPercentiles()));
  }

  private static List<Point> byNines(List<Result.Percentile> percentiles) {
    return percentiles.stream()
        .map(at -> new Point(2 - Math.log10(100 - at.percentile()), at.ms()))
        .toList();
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
                    Summary.percent(group.count(), sent),
                    format("%,.1f", group.p50Ms()),
                    format("%,.1f", group.p99Ms()))));
    return table;
  }
}
