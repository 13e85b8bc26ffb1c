package dev.checkgate.tools.load;

import dev.checkgate.tools.load.Result.Group;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** A histogram for each label. The target chooses the labels, so their number is capped. */
final class LatencyByLabel {
  private static final int MAX_LABELS = 50;

  private final Map<String, Histogram> rows = new HashMap<>();

  void record(String label, long micros) {
    boolean fits = rows.size() < MAX_LABELS || rows.containsKey(label);
    rows.computeIfAbsent(fits ? label : "(other)", unused -> new Histogram(3)).recordValue(micros);
  }

  Map<String, Group> largestFirst() {
    Map<String, Group> sorted = new LinkedHashMap<>();
    rows.entrySet().stream()
        .sorted(Comparator.comparingLong(row -> -row.getValue().getTotalCount()))
        .forEachOrdered(row -> sorted.put(row.getKey(), Tally.group(row.getValue())));
    return sorted;
  }
}
