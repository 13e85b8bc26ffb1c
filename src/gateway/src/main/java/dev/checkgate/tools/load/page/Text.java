package dev.checkgate.tools.load.page;

import java.util.Locale;
import org.springframework.web.util.HtmlUtils;

/** Text for reports. */
public final class Text {
  private Text() {}

  /** Formats the same in every locale: a decimal comma would break an SVG path. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  public static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  public static String milliseconds(double ms) {
    return format(ms < 10 ? "%.1f ms" : "%,.0f ms", ms);
  }

  static String escape(String text) {
    return HtmlUtils.htmlEscape(text, "UTF-8");
  }
}
