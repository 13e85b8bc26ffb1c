package dev.checkgate.bench.harness;

import dev.checkgate.bench.harness.Results.Row;
import dev.checkgate.tools.load.page.Chart;
import dev.checkgate.tools.load.page.Chart.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;

/** The report's charts: a line for each subject, with a bar over the range of its runs. */
final class Charts {
  private static final String RATE_AXIS = "checks offered a second";

  private Charts() {}

  static Chart onTimeByRate(List<Row> rows) {
    var chart = new Chart("On-time answers a second", RATE_AXIS);
    chart.guide("offered", Tables.steps(rows).stream().map(rate -> new Point(rate, rate)).toList());
    return lines(chart, rows, Sample::onTimePerSecond, 0);
  }

  /** Leaves out the rates at which a subject had collapsed, where its figures mean little. */
  static Chart whileHolding(String title, List<Row> rows, ToDoubleFunction<Sample> figure) {
    return lines(new Chart(title, RATE_AXIS), rows, figure, 90);
  }

  private static Chart lines(
      Chart chart, List<Row> rows, ToDoubleFunction<Sample> figure, double minOnTime) {
    for (Row row : rows) {
      List<Point> points =
          row.steps().stream()
              .sorted()
              .filter(rate -> Spread.of(row.at(rate), Sample::onTimePercent).median() >= minOnTime)
              .map(rate -> Spread.of(row.at(rate), figure).at(rate))
              .toList();
      chart.line(row.subject().title, row.subject().colour, points);
    }
    return chart;
  }

  /** Second by second through the steps, against what {@code possible} gives for each step. */
  static Chart overTime(List<Row> rows, IntToDoubleFunction possible) {
    var chart = new Chart("On-time answers a second", "seconds").wide();
    for (Row row : rows) {
      List<Point> points = new ArrayList<>();
      List<Point> best = new ArrayList<>();
      for (int step : row.steps()) {
        for (int i = 0; i < row.at(step).getFirst().timeline().size(); i++) {
          int second = i;
          best.add(new Point(points.size(), possible.applyAsDouble(step)));
          points.add(Spread.of(row.at(step), run -> run.timeline().get(second)).at(points.size()));
        }
      }
      if (row.equals(rows.getFirst())) {
        chart.guide("possible", best);
      }
      chart.line(row.subject().title, row.subject().colour, points);
    }
    return chart;
  }
}
