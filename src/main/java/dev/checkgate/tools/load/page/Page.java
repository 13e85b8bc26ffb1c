package dev.checkgate.tools.load.page;

import static dev.checkgate.tools.load.page.Text.escape;

/** A report, written top to bottom. Every string that it is given stays text. */
public final class Page {
  private static final String STYLE =
      """
      body { margin: 0; background: #f4f5f7; color: #1c2330; font: 15px/1.5 system-ui, sans-serif; }
      main { max-width: 1180px; margin: 0 auto; padding: 32px 20px 56px; }
      h1 { margin: 0; font-size: 28px; }
      h2 { margin: 36px 0 0; font-size: 19px; }
      p { margin: 2px 0 14px; color: #596273; overflow-wrap: anywhere; }
      .warning { padding: 10px 16px; border-left: 4px solid #d98a00; background: #fff5df; color: #5c3d00; }
      .row { display: flex; flex-wrap: wrap; gap: 14px; margin-bottom: 14px; }
      .card { background: #fff; border: 1px solid #dfe3ea; border-radius: 8px; overflow-x: auto; }
      .figure { flex: 1 1 150px; padding: 14px 18px; color: #596273; font-size: 13px; }
      .figure b { display: block; color: #1c2330; font-size: 27px; }
      .card + .row { margin-top: 14px; }
      .chart { flex: 1 1 440px; }
      svg { display: block; width: 100%; height: auto; }
      table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
      th, td { padding: 8px 16px; text-align: right; vertical-align: top; }
      th:first-child { text-align: left; }
      thead th { color: #596273; font-size: 13px; vertical-align: bottom; }
      tbody th { font-weight: 500; white-space: nowrap; }
      tbody tr { border-top: 1px solid #eceef2; }
      td { white-space: nowrap; }
      small { display: block; color: #6f7888; font-size: 11px; }
      """;

  private final StringBuilder html = new StringBuilder();
  private final StringBuilder figures = new StringBuilder();

  public Page(String title, String subtitle) {
    html.append("<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">")
        .append("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")
        .append("<title>" + escape(title) + "</title><style>" + STYLE + "</style><main>");
    add("<h1>" + escape(title) + "</h1><p>" + escape(subtitle) + "</p>");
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
      row.append("<div class=\"card chart\">").append(chart.svg()).append("</div>");
    }
    return add(row + "</div>");
  }

  public Page table(Table table) {
    return add("<div class=\"card\">" + table.html() + "</div>");
  }

  public String html() {
    return add("").html + "</main></html>\n";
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
