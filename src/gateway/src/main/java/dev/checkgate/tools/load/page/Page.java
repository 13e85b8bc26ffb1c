package dev.checkgate.tools.load.page;

import static dev.checkgate.tools.load.page.Text.escape;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import org.springframework.core.io.ClassPathResource;

/** A report, written top to bottom. Every string that it is given stays text. */
public final class Page {
  /** The colour of a verdict. */
  public enum Tone {
    GOOD,
    BAD,
    UNSURE
  }

  private final StringBuilder html = new StringBuilder();
  private final StringBuilder figures = new StringBuilder();

  public Page(String title, String subtitle) {
    html.append("<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">")
        .append("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")
        .append("<title>" + escape(title) + "</title><style>" + style() + "</style><main>");
    add("<h1>" + escape(title) + "</h1><p>" + escape(subtitle) + "</p>");
  }

  public Page verdict(Tone tone, String headline, List<String> lines) {
    var box =
        new StringBuilder(
            "<section class=\"verdict "
                + tone.name().toLowerCase(Locale.ROOT)
                + "\"><h2>"
                + escape(headline)
                + "</h2>");
    lines.forEach(line -> box.append("<p>").append(escape(line)).append("</p>"));
    return add(box + "</section>");
  }

  /** Lines to be copied. */
  public Page code(String text) {
    return add("<pre class=\"card\">" + escape(text) + "</pre>");
  }

  public Page warning(String text) {
    return add("<p class=\"warning\">" + escape(text) + "</p>");
  }

  /** A headline figure. Those that follow one another share a row. */
  public Page figure(String value, String caption) {
    figures.append(
        "<div class=\"card figure\"><b>" + escape(value) + "</b>" + escape(caption) + "</div>");
    return this;
  }

  public Page section(String heading, String note) {
    return add("<h2>" + escape(heading) + "</h2><p>" + escape(note) + "</p>");
  }

  public Page charts(Chart... charts) {
    var row = new StringBuilder("<div class=\"row\">");
    for (Chart chart : charts) {
      row.append(chart.html());
    }
    return add(row + "</div>");
  }

  public Page table(Table table) {
    return add("<div class=\"card\">" + table.html() + "</div>");
  }

  public String html() {
    return add("").html + "</main></html>\n";
  }

  private static String style() {
    try {
      return new ClassPathResource("report/page.css", Page.class.getClassLoader())
          .getContentAsString(UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Page add(String markup) {
    if (!figures.isEmpty()) {
      html.append("<div class=\"row\">").append(figures).append("</div>");
      figures.setLength(0);
    }
    html.append(markup).append('\n');
    return this;
  }
}
