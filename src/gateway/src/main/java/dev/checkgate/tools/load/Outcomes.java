package dev.checkgate.tools.load;

import dev.checkgate.tools.load.Ending.Kind;
import dev.checkgate.tools.load.Result.Group;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** How the checks of a run ended, or those of one part of its mix. */
final class Outcomes {
  private static final String ON_TIME = " on time";

  private final Histogram success = new Histogram(3);
  private final LatencyByLabel byLabel = new LatencyByLabel();
  private long count;
  private long onTime;

  static boolean isMiss(String label) {
    return !label.endsWith(ON_TIME);
  }

  void record(Ending ending, long micros, boolean withinSla) {
    count++;
    String label = ending.label();
    if (ending.kind() == Kind.SUCCESS) {
      success.recordValue(micros);
      if (withinSla) {
        onTime++;
      }
      label += withinSla ? ON_TIME : " late";
    }
    byLabel.record(label, micros);
  }

  long count() {
    return count;
  }

  long onTime() {
    return onTime;
  }

  Group success() {
    return Tally.group(success);
  }

  List<Result.Percentile> successPercentiles() {
    return success.getTotalCount() == 0 ? List.of() : Tally.percentiles(success);
  }

  Map<String, Group> byLabel() {
    return byLabel.largestFirst();
  }
}
