package dev.checkgate.tools.load.page;

import static dev.checkgate.tools.load.page.Text.escape;
import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.tools.load.page.Chart.Point;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** A chart's axes and lines. Positions are percentages, so text keeps its size at any width. */
final class Plot {
  record Series(String name, String colour, boolean guide, List<Point> points) {
    String stroke() {
      return format(
          "fill='none' stroke='%s' %s",
          escape(colour),
          guide ? "stroke-dasharray='5 4'" : "stroke-width='2.2' stroke-linejoin='round'");
    }

    boolean hasValueAt(int index) {
      return index >= 0 && index < points.size() && !Double.isNaN(points.get(index).y());
    }
  }

  private record Scale(double xMax, double yMax) {
    double x(double value) {
      return Math.max(0, Math.min(100, 100 * value / xMax));
    }

    double y(double value) {
      return 100 - 100 * value / yMax;
    }
  }

  private static final int MAX_DOTS = 40;

  /** As many labels as fit across a phone. */
  private static final int MAX_STEPS = 5;

  final List<Series> series = new ArrayList<>();
  final Map<Double, String> marks = new TreeMap<>();
  final Map<Double, String> ticks = new TreeMap<>();

  private final Map<Double, Double> shadedFromByEnd = new TreeMap<>();

  /** Stretches that touch become one, which shows no seam. */
  void shade(double from, double to) {
    shadedFromByEnd.put(to, Objects.requireNonNullElse(shadedFromByEnd.remove(from), from));
  }

  /** Fills the enclosing SVG element. The labels lie outside it. */
  String svg(String xLabel) {
    double yStep = roundStep(largest(Point::high) / MAX_STEPS);
    var scale =
        new Scale(largest(Point::x), Math.ceil(largest(Point::high) * 1.02 / yStep) * yStep);
    var svg = new StringBuilder();
    shadedFromByEnd.forEach(
        (to, from) ->
            svg.append(
                format(
                    "<rect x='%.2f%%' width='%.2f%%' height='100%%' fill='%s' opacity='.14'/>%n",
                    scale.x(from), scale.x(to) - scale.x(from), Chart.RED)));
    axes(svg, scale, yStep);
    svg.append(below(50, 36, xLabel));
    marks.forEach((at, label) -> mark(svg, scale.x(at), label));
    series.forEach(one -> line(svg, scale, one));
    series.stream().filter(one -> !one.guide()).forEach(one -> dots(svg, scale, one));
    return svg.toString();
  }

  private void axes(StringBuilder svg, Scale scale, double yStep) {
    for (int i = 0; i * yStep <= scale.yMax() * 1.001; i++) {
      svg.append(
          format(
              "<line x2='100%%' y1='%1$.2f%%' y2='%1$.2f%%' stroke='currentColor' opacity='.18'/><text x='-8' y='%1$.2f%%' dy='4' text-anchor='end'>%2$s</text>%n",
              scale.y(i * yStep), number(i * yStep)));
    }
    Map<Double, String> labels = new TreeMap<>(ticks);
    double xStep = Math.max(1, roundStep(scale.xMax() / MAX_STEPS));
    for (int i = 0; ticks.isEmpty() && i * xStep <= scale.xMax(); i++) {
      labels.put(i * xStep, number(i * xStep));
    }
    labels.forEach((x, label) -> svg.append(below(scale.x(x), 18, label)));
  }

  private static void mark(StringBuilder svg, double x, String label) {
    svg.append(
        format(
            "<g class='mark'><line x1='%1$.2f%%' x2='%1$.2f%%' y2='100%%' stroke='currentColor' stroke-width='1.5'/>"
                + "<text x='%1$.2f%%' dy='-6' text-anchor='%2$s' font-weight='600'>%3$s</text></g>%n",
            x, x > 75 ? "end" : "middle", escape(label)));
  }

  /** A path takes no percentages, so it gets a box of 100 by 100 that is stretched. */
  private static void line(StringBuilder svg, Scale scale, Series one) {
    var path = new StringBuilder();
    for (int i = 0; i < one.points().size(); i++) {
      if (one.hasValueAt(i)) {
        Point at = one.points().get(i);
        path.append(
            format(
                "%s%.2f %.2f",
                one.hasValueAt(i - 1) ? "L" : "M", scale.x(at.x()), scale.y(at.y())));
      }
    }
    svg.append(
        format(
            "<svg viewBox='0 0 100 100' preserveAspectRatio='none' overflow='visible'><path d='%s' vector-effect='non-scaling-stroke' %s><title>%s</title></path></svg>%n",
            path, one.stroke(), escape(one.name())));
  }

  private static void dots(StringBuilder svg, Scale scale, Series one) {
    for (int i = 0; i < one.points().size(); i++) {
      // A value between two gaps has no line to show it.
      boolean alone = !one.hasValueAt(i - 1) && !one.hasValueAt(i + 1);
      if (one.hasValueAt(i) && (alone || one.points().size() <= MAX_DOTS)) {
        Point at = one.points().get(i);
        double x = scale.x(at.x());
        if (at.high() > at.low()) {
          svg.append(
              format(
                  "<line x1='%1$.2f%%' x2='%1$.2f%%' y1='%2$.2f%%' y2='%3$.2f%%' opacity='.35' %4$s/>",
                  x, scale.y(at.low()), scale.y(at.high()), one.stroke()));
        }
        svg.append(
            format(
                "<circle cx='%.2f%%' cy='%.2f%%' r='2.6' fill='%s'><title>%s: %s</title></circle>%n",
                x, scale.y(at.y()), escape(one.colour()), escape(one.name()), number(at.y())));
      }
    }
  }

  private double largest(ToDoubleFunction<Point> part) {
    return series.stream()
        .flatMap(one -> one.points().stream())
        .mapToDouble(part)
        .filter(Double::isFinite)
        .reduce(1, Math::max);
  }

  /** The next of 1, 2, 5, 10, 20 and so on. */
  private static double roundStep(double atLeast) {
    double power = Math.pow(10, Math.floor(Math.log10(atLeast)));
    double digit = atLeast / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
  }

  private static String below(double x, int pixels, String text) {
    return format(
        "<text x='%.2f%%' y='100%%' dy='%d' text-anchor='middle'>%s</text>%n",
        x, pixels, escape(text));
  }

  private static String number(double value) {
    NumberFormat format = NumberFormat.getInstance(Locale.ROOT);
    format.setMaximumFractionDigits(1);
    return format.format(value);
  }
}
