package dev.checkgate.bench.harness;

import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.bench.harness.Results.Row;
import dev.checkgate.tools.load.page.Page;
import dev.checkgate.tools.load.page.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes report.html, and tables.md and sweep.svg for use in docs. */
final class Report {
  private final Page page =
      new Page(
          "Threads, virtual threads and reactive, side by side",
          "8 KB checks that take 100 to 200 ms. On time is a 2xx within 300 ms of being due."
              + " Figures are medians of the runs, with their range.");
  private final StringBuilder markdown = new StringBuilder();

  private Report() {}

  static void write(Results results, Path folder) throws IOException {
    var report = new Report();
    for (Row row : results.rows()) {
      for (String problem : row.problems()) {
        String line =
            format("%s, %s: skipped, because %s", row.subject().title, row.scenario(), problem);
        report.page.warning(line);
        report.markdown.append(line).append("\n\n");
      }
    }
    List<Row> sweep = results.of(Scenario.SWEEP);
    report.sweep("Forwarding to a validator", sweep);
    report.overload(results.of(Scenario.OVERLOAD));
    report.cold(results.of(Scenario.COLD));
    report.sweep("A blocking check in the process", results.of(Scenario.BLOCKING));
    String conditions =
        String.join(
            " | ",
            results.rows().stream()
                .map(row -> row.date() + ", " + row.conditions())
                .distinct()
                .toList());
    report.section(
        "Conditions", conditions + ". The subject, the load and the validator share the cores.");

    Files.writeString(folder.resolve("report.html"), report.page.html());
    Files.writeString(folder.resolve("tables.md"), report.markdown);
    if (!sweep.isEmpty()) {
      Files.writeString(folder.resolve("sweep.svg"), Charts.onTimeByRate(sweep).wide().svg());
    }
  }

  private void sweep(String title, List<Row> rows) {
    if (rows.isEmpty()) {
      return;
    }
    section(
        title,
        format(
            "Each subject at the highest rate at which %.0f%% were on time. The last column counts late answers too.",
            Tables.HELD_PERCENT));
    table(Tables.summary(rows));
    page.charts(
        Charts.onTimeByRate(rows),
        Charts.whileHolding("CPU µs a check, while 90% are on time", rows, Sample::cpuMicros));
    page.charts(
        Charts.whileHolding("p99 ms, while 90% are on time", rows, Sample::p99Ms),
        Charts.whileHolding(
            "Resident MiB in the first run",
            rows.stream().map(Row::firstRun).toList(),
            Sample::residentMib));
    section(
        title + ": percent on time",
        "A sweep ends once under a fifth are on time. † The load generator fell behind: the machine was short of CPU.");
    table(Tables.onTimeByRate(rows));
    section(
        title + ": CPU µs a check",
        "User and system time of the subject's process, for each check offered.");
    table(Tables.byRate(rows, Sample::cpuMicros));
  }

  private void overload(List<Row> rows) {
    if (!rows.isEmpty()) {
      section(
          "An overloaded validator whose capacity changes",
          format(
              "%,d checks a second. Fixed limits are set to the validator's first capacity, %d; Checkgate runs on its defaults, and untuned WebFlux has no limit.",
              Scenario.OVERLOAD_RATE, Scenario.OVERLOAD_WORKERS.getFirst()));
      table(Tables.overload(rows));
      page.charts(Charts.overTime(rows, Scenario::possible));
    }
  }

  private void cold(List<Row> rows) {
    if (!rows.isEmpty()) {
      section(
          "Cold start",
          format(
              "%,d checks a second from the moment a fresh process says it is healthy.",
              Scenario.COLD_RATE));
      table(Tables.cold(rows));
      page.charts(Charts.overTime(rows, rate -> rate));
    }
  }

  private void section(String heading, String note) {
    page.section(heading, note);
    markdown.append("### ").append(heading).append("\n\n").append(note).append("\n\n");
  }

  private void table(Table table) {
    page.table(table);
    markdown.append(table.markdown()).append('\n');
  }
}
