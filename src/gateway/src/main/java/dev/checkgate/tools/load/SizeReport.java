package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.page.Chart.AMBER;
import static dev.checkgate.tools.load.page.Chart.BLUE;
import static dev.checkgate.tools.load.page.Chart.GREEN;
import static dev.checkgate.tools.load.page.Text.format;
import static dev.checkgate.tools.load.page.Text.milliseconds;

import dev.checkgate.tools.load.CapacitySearch.Finding;
import dev.checkgate.tools.load.page.Chart;
import dev.checkgate.tools.load.page.Chart.Point;
import dev.checkgate.tools.load.page.Page;
import dev.checkgate.tools.load.page.Page.Tone;
import dev.checkgate.tools.load.page.Table;
import java.util.List;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** A search as one HTML page. */
final class SizeReport {
  private SizeReport() {}

  static String html(SizeSummary summary, String subtitle) {
    Finding found = summary.advice().finding();
    var page = new Page("Size report", subtitle);
    if (found.capacity() == 0) {
      page.verdict(
          found.interrupted() ? Tone.UNSURE : Tone.BAD, summary.headline(), summary.remarks());
    } else {
      page.verdict(
              found.atLeast() ? Tone.UNSURE : Tone.GOOD,
              "Capacity: " + summary.headline(),
              summary.remarks())
          .figure(format("%,d/s", found.capacity()), "the highest rate that held")
          .figure(format("%,d/s", found.peakPerSecond()), "peak answers, late ones too")
          .figure(milliseconds(found.unloadedMeanMs()), "mean without queueing")
          .figure(format("%,d", found.inFlight()), "in flight, by Little's law");
    }
    page.section(
            "Against load",
            "The knee is the highest rate that held. A rate that was tried twice shows its second try.")
        .charts(
            chart("Answers a second", found)
                .guide("offered", points(found, Step::rate))
                .line("on time or late", BLUE, points(found, Step::answersPerSecond))
                .line("on time", GREEN, points(found, SizeReport::onTimePerSecond)),
            chart("Latency of " + summary.expect() + " answers, ms", found)
                .guide("timeout", points(found, step -> (double) summary.timeoutMs()))
                .line("mean", BLUE, points(found, ifAnswered(Step::meanMs)))
                .line("p99", AMBER, points(found, ifAnswered(Step::p99Ms))));
    if (found.capacity() > 0) {
      page.section("Settings", SizeSummary.ON_SETTINGS).code(summary.advice().lines());
    }
    return page.section("Steps", "In the order in which they ran.").table(steps(found)).html();
  }

  private static Chart chart(String title, Finding found) {
    var chart = new Chart(title, "checks offered a second");
    // A lower bound is no knee.
    return found.capacity() == 0
        ? chart
        : chart.mark(
            format(found.atLeast() ? "held %,d/s" : "knee %,d/s", found.capacity()),
            found.capacity());
  }

  /** Answers take a little longer to arrive than checks to leave, which lowers their rate. */
  private static double onTimePerSecond(Step step) {
    return Math.min(step.answersPerSecond(), step.rate() * step.onTimePercent() / 100);
  }

  private static ToDoubleFunction<Step> ifAnswered(ToDoubleFunction<Step> latency) {
    return step -> step.answersPerSecond() == 0 ? Chart.GAP : latency.applyAsDouble(step);
  }

  private static List<Point> points(Finding found, ToDoubleFunction<Step> value) {
    var byRate = new TreeMap<Integer, Point>();
    found
        .steps()
        .forEach(
            step -> byRate.put(step.rate(), new Point(step.rate(), value.applyAsDouble(step))));
    return List.copyOf(byRate.values());
  }

  private static Table steps(Finding found) {
    var table = new Table(List.of("Rate", "On time", "Answers/s", "Mean ms", "p99 ms"));
    for (Step step : found.steps()) {
      boolean answered = step.answersPerSecond() > 0;
      table.row(
          List.of(
              format("%,d/s %s", step.rate(), step.inWords()),
              format("%.1f%%", step.onTimePercent()),
              format("%,.0f", step.answersPerSecond()),
              answered ? format("%,.1f", step.meanMs()) : "-",
              answered ? format("%,.1f", step.p99Ms()) : "-"));
    }
    return table;
  }
}
