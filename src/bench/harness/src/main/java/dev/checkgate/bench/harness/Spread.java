package dev.checkgate.bench.harness;

import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.tools.load.page.Chart.Point;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** One figure over repeated runs. */
record Spread(double median, double low, double high) {
  static final String ABSENT = "–";

  static Spread of(List<Sample> runs, ToDoubleFunction<Sample> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    int last = sorted.length - 1;
    return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
  }

  /** The median, then the range in brackets if the runs differ. */
  static String cell(List<Sample> runs, ToDoubleFunction<Sample> figure, String pattern) {
    if (runs.isEmpty()) {
      return ABSENT;
    }
    Spread spread = of(runs, figure);
    String low = format(pattern, spread.low());
    String high = format(pattern, spread.high());
    return low.equals(high)
        ? low
        : format(pattern, spread.median()) + " (" + low + "–" + high + ")";
  }

  Point at(double x) {
    return new Point(x, median, low, high);
  }
}
