package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.tools.load.CapacitySearch.Finding;
import java.util.List;

/**
 * A search in words, for the terminal and the HTML report.
 *
 * @param expect the statuses that count as an answer
 */
record SizeSummary(Advice advice, String expect, long timeoutMs, int maxRate) {
  static final String ON_SETTINGS =
      "The gateway finds its own limit. Its ceiling and rate limit are listed only if their defaults are too low.";

  String text() {
    Finding found = advice.finding();
    var text = new StringBuilder("\n");
    if (found.capacity() == 0) {
      text.append(headline()).append(".\n");
    } else {
      text.append(format("Capacity   %s%n", headline()));
      text.append(
          format(
              "In flight  %,d, by Little's law: a peak of %,d answers a second x %.0f ms without queueing%n",
              found.inFlight(), found.peakPerSecond(), found.unloadedMeanMs()));
    }
    remarks().forEach(remark -> text.append(remark).append('\n'));
    if (found.capacity() > 0) {
      text.append(format("%n%s%nSettings:%n%n%s", ON_SETTINGS, advice.lines()));
    }
    return text.toString();
  }

  String headline() {
    Finding found = advice.finding();
    if (found.capacity() == 0) {
      return found.interrupted() ? "Interrupted before any rate held" : "No rate held";
    }
    return format(
        "%s%,d checks a second within %d ms",
        found.atLeast() ? "at least " : "", found.capacity(), timeoutMs);
  }

  /** Why the search found no capacity, or only a lower bound. */
  List<String> remarks() {
    Finding found = advice.finding();
    if (found.atLeast()) {
      String cause =
          found.interrupted()
              ? "The search was interrupted"
              : found.capacity() == maxRate
                  ? "The search ended at --max-rate"
                  : "The generator was itself the bottleneck";
      return List.of(cause + ", so the validator may take more.");
    }
    if (found.capacity() > 0 || found.steps().isEmpty()) {
      return List.of();
    }
    Step last = found.steps().get(found.steps().size() - 1);
    return List.of(
        format(
            "At %d a second, %.1f%% got %s within %d ms; the commonest miss was '%s'.",
            last.rate(), last.onTimePercent(), expect, timeoutMs, last.commonestMiss()),
        last.p99Ms() > timeoutMs
            ? format(
                "Answers took %.0f ms at p99. If that is usual, try --timeout %.0fms.",
                last.p99Ms(), Math.ceil(last.p99Ms() * 1.25 / 50) * 50)
            : "Check the URL, --method, --body and --header; or allow for it with --expect, --timeout or --min-on-time.");
  }
}
