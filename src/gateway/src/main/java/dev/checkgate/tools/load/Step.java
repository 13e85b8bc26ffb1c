package dev.checkgate.tools.load;

import dev.checkgate.tools.load.Result.Group;
import dev.checkgate.tools.load.Result.Slice;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * How a validator took one rate. The latencies are those of its answers.
 *
 * @param answersPerSecond on time or late
 */
record Step(
    int rate,
    Verdict verdict,
    double onTimePercent,
    double answersPerSecond,
    double meanMs,
    double p99Ms,
    String commonestMiss) {
  enum Verdict {
    HELD,
    /** Narrowly, which a single pause can cause: it gets one more try. */
    MISSED,
    OVERWHELMED,
    /** Errors that do not speak of load, so a lower rate is no cure. */
    ERRORS,
    GENERATOR_BOUND
  }

  /** Latency that grows by 20 ms a second means a rate 2% above what the validator finishes. */
  private static final double MAX_GROWTH_MS_PER_SECOND = 20;

  /** The misses that a lower rate can cure. */
  private static final Pattern SIGNS_OF_LOAD =
      Pattern.compile(
          "\\w+ late|no-answer|not-sent|refused-stream"
              + "|(429|503|504|RESOURCE_EXHAUSTED|UNAVAILABLE|DEADLINE_EXCEEDED).*");

  static Step of(Result run, double minOnTime) {
    Verdict verdict = verdict(run, minOnTime);
    boolean onlyQueue = verdict != Verdict.HELD && run.onTimePercent() >= minOnTime;
    return new Step(
        run.rate(),
        verdict,
        run.onTimePercent(),
        run.answersPerSecond(),
        run.success().meanMs(),
        run.success().p99Ms(),
        (onlyQueue ? "a growing queue" : run.commonestMiss())
            + (verdict != Verdict.HELD && run.lackedConnections()
                ? " (more --connections may help)"
                : ""));
  }

  String inWords() {
    String words = verdict.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return verdict == Verdict.HELD ? words : words + ": " + commonestMiss;
  }

  private static Verdict verdict(Result run, double minOnTime) {
    if (run.onTimePercent() >= minOnTime) {
      return queueGrows(run.timeline()) ? Verdict.MISSED : Verdict.HELD;
    }
    if (run.generator().bottleneck()) {
      return Verdict.GENERATOR_BOUND;
    }
    if (!SIGNS_OF_LOAD.matcher(run.commonestMiss()).matches()) {
      return Verdict.ERRORS;
    }
    return run.onTimePercent() < minOnTime * 0.9 ? Verdict.OVERWHELMED : Verdict.MISSED;
  }

  /** A fast validator can be well over capacity for a whole step before anything is late. */
  private static boolean queueGrows(List<Slice> timeline) {
    int third = Math.max(1, timeline.size() / 3);
    List<Slice> end = timeline.subList(timeline.size() - third, timeline.size());
    Group first = Slice.success(timeline.subList(0, third));
    Group last = Slice.success(end);
    // The mean of a few samples wanders by itself.
    double noise = 2 * (first.p99Ms() - first.p50Ms()) / Math.sqrt((double) last.count());
    return first.count() > 0
        && last.meanMs() - first.meanMs() > MAX_GROWTH_MS_PER_SECOND * end.get(0).startS() + noise;
  }
}
