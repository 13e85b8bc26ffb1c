package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.page.Text.format;
import static java.util.stream.Collectors.joining;

import dev.checkgate.tools.load.Result.PartResult;
import java.util.List;

/** The cells of a mix's table, which the terminal and the HTML report share. */
final class MixTable {
  private static final String NONE = "-";

  private MixTable() {}

  static List<String> head(String expect) {
    return List.of(
        "Part", "Offered", "On time", expect + " p50 ms", expect + " p99 ms", "The rest");
  }

  /** {@code separator} goes between the outcomes in the last cell. */
  static List<String> row(PartResult part, String separator) {
    boolean answered = part.success().count() > 0;
    String rest =
        part.outcomes().entrySet().stream()
            .filter(outcome -> Outcomes.isMiss(outcome.getKey()))
            .map(outcome -> format("%s: %,d", outcome.getKey(), outcome.getValue().count()))
            .collect(joining(separator));
    return List.of(
        part.label(),
        format("%,d", part.sent()),
        part.sent() > 0 ? Summary.percent(part.onTime(), part.sent()) : NONE,
        answered ? format("%,.1f", part.success().p50Ms()) : NONE,
        answered ? format("%,.1f", part.success().p99Ms()) : NONE,
        rest.isEmpty() ? NONE : rest);
  }
}
