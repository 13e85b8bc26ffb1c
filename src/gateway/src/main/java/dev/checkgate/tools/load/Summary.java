package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.page.Text.format;

import dev.checkgate.tools.load.Result.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A run in words, for the terminal. */
final class Summary {
  private Summary() {}

  static String of(Judgement judged) {
    Result run = judged.run();
    var text = new StringBuilder(format("%n%s: %s%n%n", subject(run), conditions(run)));
    text.append(
        format(
            "On time   %,d of %,d (%s) within %.0f ms%n",
            run.onTime(), run.sent(), percentOnTime(run), run.slaMs()));
    Group answers = run.success();
    if (answers.count() > 0) {
      text.append(
          format(
              "Answers   p50 %.1f   p99 %.1f ms, of the %,d with %s%n",
              answers.p50Ms(), answers.p99Ms(), answers.count(), run.expect()));
    }
    text.append(
        format(
            "Latency   p50 %.1f   p90 %.1f   p99 %.1f   p99.9 %.1f   max %.1f ms, of all checks%s%n",
            run.p50Ms(),
            run.p90Ms(),
            run.p99Ms(),
            run.p999Ms(),
            run.maxMs(),
            answers.count() < run.sent() ? ", refused and failed ones too" : ""));
    table(text, "Outcome", run.outcomes(), run.sent());
    table(text, "Backend", run.backends(), run.sent());
    mix(text, run);
    warnings(run).forEach(warning -> text.append(format("%nWARNING: %s%n", warning)));
    if (judged.verdict() == Judgement.Verdict.INTERRUPTED) {
      text.append(format("%nINTERRUPTED after %.1f s%n", run.durationS()));
    }
    judged.gates().stream()
        .filter(gate -> !gate.met())
        .forEach(gate -> text.append(format("FAILED: %s%n", gate.text())));
    if (judged.verdict() == Judgement.Verdict.INCONCLUSIVE) {
      text.append(format("INCONCLUSIVE: the generator may be to blame, and not the target%n"));
    }
    return text.toString();
  }

  static String subject(Result run) {
    return (run.grpc() ? "gRPC" : run.method()) + " " + run.url();
  }

  static String conditions(Result run) {
    return format(
        "%,d checks a second for %.1f s over %s, %s arrivals",
        run.rate(), run.durationS(), run.protocol(), run.arrivals());
  }

  static String percentOnTime(Result run) {
    return percent(run.onTime(), run.sent());
  }

  /** Rounded down, so that 100% means every check. */
  static String percent(long some, long all) {
    return format("%.2f%%", Math.floorDiv(some * 10_000, all) / 100.0);
  }

  /** Reasons not to blame the target for these figures. */
  static List<String> warnings(Result run) {
    List<String> warnings = new ArrayList<>();
    Result.Sender generator = run.generator();
    if (generator.lagged()) {
      warnings.add(
          format(
              "The generator was itself the bottleneck: it fell behind its schedule by %.0f ms at p99 and"
                  + " %.0f ms at worst, and the latencies include that. Lower the rate or give it a free core.",
              generator.lagP99Ms(), generator.lagMaxMs()));
    }
    if (generator.noSocket() > 0) {
      warnings.add(
          format(
              "The generator ran out of file descriptors or local ports, so %,d checks never left. Raise"
                  + " 'ulimit -n', cap --connections, or use HTTP/2.",
              generator.noSocket()));
    }
    if (run.lackedConnections()) {
      warnings.add(
          format(
              "%,d checks waited for a connection or a stream, and the latencies include that. Raise"
                  + " --connections, unless the target is slow to accept them.",
              generator.waitedForConnection()));
    }
    return warnings;
  }

  private static void mix(StringBuilder text, Result run) {
    if (run.mix().isEmpty()) {
      return;
    }
    int width = run.mix().stream().mapToInt(part -> part.label().length()).reduce(0, Math::max);
    String latency = " %" + Math.max(11, run.expect().length() + 8) + "s";
    String line = "%-" + width + "s %10s %8s" + latency + latency + "  %s%n";
    text.append(format("%n" + line, MixTable.head(run.expect()).toArray()));
    run.mix().forEach(part -> text.append(format(line, MixTable.row(part, "; ").toArray())));
  }

  private static void table(StringBuilder text, String title, Map<String, Group> rows, long sent) {
    if (!rows.isEmpty()) {
      text.append(
          format("%n%-36s %10s %8s %9s %9s%n", title, "Checks", "Share", "p50 ms", "p99 ms"));
    }
    rows.forEach(
        (label, row) ->
            text.append(
                format(
                    "%-36s %,10d %8s %9.1f %9.1f%n",
                    label, row.count(), percent(row.count(), sent), row.p50Ms(), row.p99Ms())));
  }
}
