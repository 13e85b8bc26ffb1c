package dev.checkgate.tools.load.page;

import static dev.checkgate.tools.load.page.Text.escape;
import static dev.checkgate.tools.load.page.Text.format;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A line chart, for a page or as an image of its own. Both axes start at zero. */
public final class Chart {
  /** In place of a value, it breaks the line. */
  public static final double GAP = Double.NaN;

  // These stand out on both a light and a dark page.
  public static final String GREEN = "#1a9c6e";
  public static final String AMBER = "#d98a00";
  public static final String BLUE = "#3d7fe6";
  public static final String RED = "#e04848";

  /** A value, and the range of the runs behind it. */
  public record Point(double x, double y, double low, double high) {
    public Point(double x, double y) {
      this(x, y, y, y);
    }
  }

  private final String title;
  private final String xLabel;
  private final Plot plot = new Plot();

  /** The SVG attributes of each name's stroke in the legend. */
  private final Map<String, String> legend = new LinkedHashMap<>();

  private int imageWidth = 560;

  public Chart(String title, String xLabel) {
    this.title = title;
    this.xLabel = xLabel;
  }

  /** Widens the image. In a page, a chart takes the room that there is. */
  public Chart wide() {
    imageWidth = 1000;
    return this;
  }

  /** Labels for the horizontal axis, in place of round numbers. */
  public Chart ticks(Map<Double, String> labels) {
    plot.ticks.putAll(labels);
    return this;
  }

  public Chart line(String name, String colour, List<Point> points) {
    return add(new Plot.Series(name, colour, false, points));
  }

  /** A dashed line to measure the others against. */
  public Chart guide(String name, List<Point> points) {
    return add(new Plot.Series(name, "currentColor", true, points));
  }

  /** Shades a stretch of the horizontal axis. */
  public Chart shade(String name, double from, double to) {
    plot.shade(from, to);
    legend.put(name, "stroke='" + RED + "' stroke-width='12' opacity='.25'");
    return this;
  }

  /** A labelled vertical line. */
  public Chart mark(String label, double x) {
    plot.marks.put(x, label);
    return this;
  }

  private Chart add(Plot.Series series) {
    plot.series.add(series);
    legend.put(series.name(), series.stroke());
    return this;
  }

  String html() {
    var keys = new StringBuilder();
    legend.forEach(
        (name, stroke) ->
            keys.append(
                format(
                    "<li><svg width='18' height='12'><path d='M0 6h18' %s/></svg>%s</li>",
                    stroke, escape(name))));
    return format(
        "<figure class='card chart'><figcaption>%1$s</figcaption><div><svg role='img' aria-label='%1$s'>%n%2$s</svg></div><ul>%3$s</ul></figure>",
        escape(title), plot.svg(xLabel), keys);
  }

  public String svg() {
    var keys = new StringBuilder();
    int x = 20;
    int y = 330;
    for (var key : legend.entrySet()) {
      int length = 40 + key.getKey().length() * 13 / 2;
      if (x + length > imageWidth) {
        x = 20;
        y += 20;
      }
      keys.append(
          format(
              "<path d='M%d %dh16' %s/><text x='%d' y='%d'>%s</text>%n",
              x, y - 4, key.getValue(), x + 22, y, escape(key.getKey())));
      x += length;
    }
    return format(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' role='img' aria-label='%3$s' font-family='system-ui, sans-serif'"
            + " font-size='12' color='#596273' fill='currentColor'>%n<rect width='100%%' height='100%%' fill='#fff'/>%n"
            + "<text x='16' y='26' font-size='14' font-weight='600' fill='#1c2330'>%3$s</text>%n"
            + "<svg x='58' y='46' width='%4$d' height='224' overflow='visible'>%n%5$s</svg>%n%6$s</svg>%n",
        imageWidth, y + 16, escape(title), imageWidth - 84, plot.svg(xLabel), keys);
  }
}
