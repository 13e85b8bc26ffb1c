package dev.checkgate.tools.load.page;

import static dev.checkgate.tools.load.page.Text.escape;
import static dev.checkgate.tools.load.page.Text.format;
import static java.util.stream.Collectors.joining;

import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** A line chart as SVG that stands alone or inside a page. Both axes start at zero. */
public final class Chart {
  /** A value, and the range of the runs behind it. */
  public record Point(double x, double y, double low, double high) {
    public Point(double x, double y) {
      this(x, y, y, y);
    }
  }

  private record Series(String name, String colour, boolean guide, List<Point> points) {
    String stroke() {
      return format(
          "fill='none' stroke='%s' %s",
          escape(colour),
          guide ? "stroke-dasharray='5 4'" : "stroke-width='2.2' stroke-linejoin='round'");
    }
  }

  private static final int LEFT = 58;
  private static final int RIGHT = 26;
  private static final int TOP = 46;
  private static final int BOTTOM = 270;
  private static final int MAX_DOTS = 40;

  private final String title;
  private final String xLabel;
  private final List<Series> series = new ArrayList<>();
  private final Map<Double, String> ticks = new TreeMap<>();
  private int width = 560;

  public Chart(String title, String xLabel) {
    this.title = title;
    this.xLabel = xLabel;
  }

  /** For a chart that has a row to itself. */
  public Chart wide() {
    width = 1000;
    return this;
  }

  /** Labels for the horizontal axis, in place of round numbers. */
  public Chart ticks(Map<Double, String> labels) {
    ticks.putAll(labels);
    return this;
  }

  public Chart line(String name, String colour, List<Point> points) {
    series.add(new Series(name, colour, false, points));
    return this;
  }

  /** A dashed line to measure the others against. */
  public Chart guide(String name, List<Point> points) {
    series.add(new Series(name, "#596273", true, points));
    return this;
  }

  public String svg() {
    double yStep = roundStep(largest(Point::high) / 5);
    var scale =
        new Scale(width, largest(Point::x), Math.ceil(largest(Point::high) * 1.02 / yStep) * yStep);
    var svg = new StringBuilder();
    svg.append(
        format(
            "<text x='16' y='26' font-size='14' font-weight='600' fill='#1c2330'>%s</text>%n",
            escape(title)));
    axes(svg, scale, yStep);
    series.forEach(one -> draw(svg, scale, one));
    int height = legend(svg);
    return format(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' role='img' aria-label='%s' font-family='system-ui, sans-serif'"
            + " font-size='12' fill='#596273'>%n<rect width='100%%' height='100%%' fill='#fff'/>%n%s</svg>%n",
        width, height, escape(title), svg);
  }

  private record Scale(int width, double xMax, double yMax) {
    double x(double value) {
      return LEFT + value / xMax * (width - LEFT - RIGHT);
    }

    double y(double value) {
      return BOTTOM - value / yMax * (BOTTOM - TOP);
    }
  }

  private void axes(StringBuilder svg, Scale scale, double yStep) {
    for (int i = 0; i * yStep <= scale.yMax() * 1.001; i++) {
      double y = scale.y(i * yStep);
      svg.append(
          format(
              "<path d='M%d %.1fH%d' stroke='#e4e7ed'/><text x='%d' y='%.1f' text-anchor='end'>%s</text>%n",
              LEFT, y, width - RIGHT, LEFT - 8, y + 4, number(i * yStep)));
    }
    Map<Double, String> labels = new TreeMap<>(ticks);
    double xStep = Math.max(1, roundStep(scale.xMax() / 8));
    for (int i = 0; ticks.isEmpty() && i * xStep <= scale.xMax(); i++) {
      labels.put(i * xStep, number(i * xStep));
    }
    labels.forEach((x, label) -> svg.append(centred(scale.x(x), BOTTOM + 18, label)));
    svg.append(centred(scale.x(scale.xMax() / 2), BOTTOM + 36, xLabel));
  }

  private static void draw(StringBuilder svg, Scale scale, Series one) {
    String path =
        one.points().stream()
            .map(at -> format("%.1f,%.1f", scale.x(at.x()), scale.y(at.y())))
            .collect(joining(" "));
    svg.append(format("<polyline points='%s' %s/>%n", path, one.stroke()));
    if (one.guide() || one.points().size() > MAX_DOTS) {
      return;
    }
    for (Point at : one.points()) {
      double x = scale.x(at.x());
      if (at.high() > at.low()) {
        svg.append(
            format(
                "<path d='M%.1f %.1fV%.1f' opacity='.35' %s/>",
                x, scale.y(at.low()), scale.y(at.high()), one.stroke()));
      }
      svg.append(
          format(
              "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'><title>%s: %s</title></circle>%n",
              x, scale.y(at.y()), escape(one.colour()), escape(one.name()), number(at.y())));
    }
  }

  /** Returns the chart's height, which depends on how many rows the legend takes. */
  private int legend(StringBuilder svg) {
    int x = 20;
    int y = BOTTOM + 60;
    for (Series one : series) {
      int length = 40 + one.name().length() * 13 / 2;
      if (x + length > width) {
        x = 20;
        y += 20;
      }
      svg.append(
          format(
              "<path d='M%d %dh16' %s/><text x='%d' y='%d'>%s</text>%n",
              x, y - 4, one.stroke(), x + 22, y, escape(one.name())));
      x += length;
    }
    return y + 16;
  }

  private double largest(ToDoubleFunction<Point> part) {
    return series.stream()
        .flatMap(one -> one.points().stream())
        .mapToDouble(part)
        .reduce(1, Math::max);
  }

  /** The next of 1, 2, 5, 10, 20 and so on. */
  private static double roundStep(double atLeast) {
    double power = Math.pow(10, Math.floor(Math.log10(atLeast)));
    double digit = atLeast / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
  }

  private static String centred(double x, int y, String text) {
    return format("<text x='%.1f' y='%d' text-anchor='middle'>%s</text>%n", x, y, escape(text));
  }

  private static String number(double value) {
    NumberFormat format = NumberFormat.getInstance(Locale.ROOT);
    format.setMaximumFractionDigits(1);
    return format.format(value);
  }
}
