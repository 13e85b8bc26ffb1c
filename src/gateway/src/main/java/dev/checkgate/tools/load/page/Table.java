package dev.checkgate.tools.load.page;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;

/**
 * Rows of text: a name, then figures. A figure's closing " (...)" is set in small print, and in
 * HTML a figure may have several lines.
 */
public final class Table {
  private final List<String> head;
  private final List<List<String>> rows = new ArrayList<>();

  public Table(List<String> head) {
    this.head = head;
  }

  public void row(List<String> cells) {
    rows.add(cells);
  }

  public String markdown() {
    return line(head)
        + "|---|"
        + "--:|".repeat(head.size() - 1)
        + "\n"
        + rows.stream().map(Table::line).collect(joining());
  }

  String html() {
    var html = new StringBuilder("<table><thead><tr>");
    head.forEach(cell -> html.append("<th>").append(Text.escape(cell)).append("</th>"));
    html.append("</tr></thead><tbody>");
    for (List<String> row : rows) {
      html.append("<tr><th>").append(Text.escape(row.get(0))).append("</th>");
      for (int column = 1; column < row.size(); column++) {
        // A narrow screen has no head row, and shows the label with each figure.
        html.append("<td data-label=\"" + Text.escape(head.get(column)) + "\">")
            .append(
                Text.escape(row.get(column))
                    .replace("\n", "<br>")
                    .replaceFirst(" \\((.*)\\)$", "<small>$1</small>"))
            .append("</td>");
      }
      html.append("</tr>");
    }
    return html.append("</tbody></table>").toString();
  }

  private static String line(List<String> cells) {
    return cells.stream()
        .map(cell -> cell.replace("|", "\\|"))
        .collect(joining(" | ", "| ", " |\n"));
  }
}
