package dev.checkgate.bench.harness;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The contents of results.json, saved at each change. A rerun replaces only its own rows. */
final class Results {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(SerializationFeature.INDENT_OUTPUT)
          .build();

  /** One subject in one scenario. {@code problems} says why samples are missing. */
  record Row(
      Subject subject,
      Scenario scenario,
      String date,
      String conditions,
      List<String> problems,
      List<Sample> samples) {
    List<Sample> at(int step) {
      return samples.stream().filter(sample -> sample.step() == step).toList();
    }

    Row firstRun() {
      List<Sample> first = steps().stream().map(step -> at(step).getFirst()).toList();
      return new Row(subject, scenario, date, conditions, problems, first);
    }

    List<Integer> steps() {
      return samples.stream().map(Sample::step).distinct().toList();
    }
  }

  private final Path file;
  private final String conditions;
  private final List<Row> rows = new ArrayList<>();
  private final Set<String> begun = new HashSet<>();

  Results(Path folder, String conditions) throws IOException {
    this.file = Files.createDirectories(folder).resolve("results.json");
    this.conditions = conditions;
    if (Files.exists(file)) {
      rows.addAll(List.of(JSON.readValue(file, Row[].class)));
    }
  }

  void add(Subject subject, Scenario scenario, Sample sample) throws IOException {
    current(subject, scenario).samples().add(sample);
    save();
  }

  void skip(Subject subject, Scenario scenario, String why) throws IOException {
    current(subject, scenario).problems().add(why);
    save();
  }

  List<Row> rows() {
    return rows.stream()
        .sorted(Comparator.comparing(Row::subject).thenComparing(Row::scenario))
        .toList();
  }

  /** The rows of a scenario that hold figures. */
  List<Row> of(Scenario scenario) {
    return rows().stream()
        .filter(row -> row.scenario() == scenario && !row.samples().isEmpty())
        .toList();
  }

  Optional<Row> find(Subject subject, Scenario scenario) {
    return rows.stream()
        .filter(row -> row.subject() == subject && row.scenario() == scenario)
        .findAny();
  }

  private Row current(Subject subject, Scenario scenario) {
    if (begun.add(subject + " " + scenario)) {
      find(subject, scenario).ifPresent(rows::remove);
      rows.add(
          new Row(
              subject,
              scenario,
              LocalDate.now(ZoneOffset.UTC).toString(),
              conditions,
              new ArrayList<>(),
              new ArrayList<>()));
    }
    return find(subject, scenario).orElseThrow();
  }

  private void save() throws IOException {
    Path draft = file.resolveSibling("results.json.part");
    Files.move(Files.writeString(draft, JSON.writeValueAsString(rows())), file, ATOMIC_MOVE);
  }
}
