package dev.checkgate.bench.harness;

import static dev.checkgate.bench.harness.Spread.cell;
import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.bench.harness.Results.Row;
import dev.checkgate.tools.load.page.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** The tables that the HTML and Markdown reports share. */
final class Tables {
  static final double HELD_PERCENT = 99;
  private static final String WHOLE = "%,.0f";

  private Tables() {}

  /** Each subject at the highest rate that it held, and its CPU at the lowest rate for all. */
  static Table summary(List<Row> rows) {
    int lowest = steps(rows).getFirst();
    var table =
        new Table(
            List.of(
                "Subject",
                "Highest rate held",
                "p50 ms",
                "p99 ms",
                "CPU µs a check",
                "Resident MiB",
                "Threads",
                format("CPU µs at %,d/s", lowest),
                "Most 2xx a second"));
    for (Row row : rows) {
      int held =
          row.steps().stream()
              .filter(
                  rate -> Spread.of(row.at(rate), Sample::onTimePercent).median() >= HELD_PERCENT)
              .reduce(0, Math::max);
      List<Sample> runs = row.at(held);
      // Later runs inherit the heap and the threads that the first one's collapse left.
      List<Sample> first = runs.stream().limit(1).toList();
      double most =
          row.steps().stream()
              .mapToDouble(rate -> Spread.of(row.at(rate), Sample::answeredPerSecond).median())
              .max()
              .orElseThrow();
      table.row(
          List.of(
              row.subject().title,
              held == 0 ? "none" : format("%,d/s", held),
              cell(runs, Sample::p50Ms, WHOLE),
              cell(runs, Sample::p99Ms, WHOLE),
              cell(runs, Sample::cpuMicros, WHOLE),
              cell(first, Sample::residentMib, WHOLE),
              cell(first, Sample::threads, WHOLE),
              cell(row.at(lowest), Sample::cpuMicros, WHOLE),
              format(WHOLE, most)));
    }
    return table;
  }

  static Table onTimeByRate(List<Row> rows) {
    return byRate(
        rows,
        runs ->
            (runs.stream().anyMatch(Sample::generatorLagged) ? "† " : "")
                + cell(runs, Sample::onTimePercent, "%.1f"),
        steps(rows));
  }

  static Table byRate(List<Row> rows, ToDoubleFunction<Sample> figure) {
    return byRate(rows, (List<Sample> runs) -> cell(runs, figure, WHOLE), steps(rows));
  }

  private static Table byRate(
      List<Row> rows, Function<List<Sample>, String> cell, List<Integer> rates) {
    List<String> head = new ArrayList<>(List.of("Subject"));
    rates.forEach(rate -> head.add(format("%,d/s", rate)));
    var table = new Table(head);
    for (Row row : rows) {
      List<String> cells = new ArrayList<>(List.of(row.subject().title));
      rates.forEach(rate -> cells.add(cell.apply(row.at(rate))));
      table.row(cells);
    }
    return table;
  }

  static Table cold(List<Row> rows) {
    var table =
        new Table(
            List.of(
                "Subject",
                "Healthy after s",
                "On time %",
                "On time in the first second",
                "CPU µs a check",
                "Resident MiB"));
    for (Row row : rows) {
      List<Sample> runs = row.samples();
      table.row(
          List.of(
              row.subject().title,
              cell(runs, Sample::readySeconds, "%.1f"),
              cell(runs, Sample::onTimePercent, "%.1f"),
              cell(runs, run -> run.timeline().getFirst(), WHOLE),
              cell(runs, Sample::cpuMicros, WHOLE),
              cell(runs, Sample::residentMib, WHOLE)));
    }
    return table;
  }

  /** On-time answers as a percentage of what the validator could have given. */
  static Table overload(List<Row> rows) {
    List<String> head = new ArrayList<>(List.of("Subject"));
    Scenario.OVERLOAD_WORKERS.forEach(
        workers ->
            head.add(format("%d workers: %% of %,.0f/s", workers, Scenario.possible(workers))));
    var table = new Table(head);
    for (Row row : rows) {
      List<String> cells = new ArrayList<>(List.of(row.subject().title));
      for (int workers : Scenario.OVERLOAD_WORKERS) {
        cells.add(
            cell(
                row.at(workers),
                run -> 100 * run.onTimePerSecond() / Scenario.possible(workers),
                WHOLE));
      }
      table.row(cells);
    }
    return table;
  }

  static List<Integer> steps(List<Row> rows) {
    return rows.stream().flatMap(row -> row.steps().stream()).distinct().sorted().toList();
  }
}
