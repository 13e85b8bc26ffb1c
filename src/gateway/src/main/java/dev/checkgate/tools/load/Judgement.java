package dev.checkgate.tools.load;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;

/** A run and what its gates say of it. This is the JSON report of {@code load}. */
record Judgement(@JsonUnwrapped Result run, Verdict verdict, List<Gate> gates) {
  enum Verdict {
    NO_GATES,
    PASSED,
    FAILED,
    /** A gate was missed while the generator was the bottleneck. */
    INCONCLUSIVE,
    INTERRUPTED
  }

  record Gate(String option, boolean met, String text) {}

  static Judgement of(Result run, List<Gate> gates, boolean interrupted) {
    Verdict verdict;
    if (interrupted) {
      verdict = Verdict.INTERRUPTED;
    } else if (gates.stream().allMatch(Gate::met)) {
      verdict = gates.isEmpty() ? Verdict.NO_GATES : Verdict.PASSED;
    } else {
      verdict = run.generator().bottleneck() ? Verdict.INCONCLUSIVE : Verdict.FAILED;
    }
    return new Judgement(run, verdict, gates);
  }

  int exitCode() {
    return switch (verdict) {
      case NO_GATES, PASSED -> 0;
      case FAILED -> 1;
      case INCONCLUSIVE -> 3;
      case INTERRUPTED -> 130;
    };
  }
}
