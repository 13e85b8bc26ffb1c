package dev.checkgate.bench.harness;

import dev.checkgate.tools.load.Generator;
import dev.checkgate.tools.load.Plan;
import dev.checkgate.tools.load.Result;
import dev.checkgate.tools.load.wire.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** For CI: a subject does the job that the comparison measures, at whatever speed. */
final class AnswerCheck {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Plan FEW_CHECKS = new Plan(20, Duration.ofMillis(150), PATIENCE, PATIENCE);
  private static final int TRIES = 10;

  private AnswerCheck() {}

  static void run(Subject subject, Options options) throws IOException, InterruptedException {
    try (var validator = new Validator();
        var running = Running.start(subject, validator, options)) {
      for (String path : List.of("/check", subject.overloadPath())) {
        expect(running, path, "the validator's answers", run -> answeredBy(run, Validator.NAME));
      }
      if (!subject.takesPartIn(Scenario.SWEEP)) {
        return; // Another subject is the same program.
      }
      validator.become("5s", Validator.UNLIMITED);
      expect(
          running,
          "/check",
          "504 from a stalled validator",
          run -> run.outcomes().keySet().stream().allMatch(label -> label.startsWith("504")));
    }
    if (subject.takesPartIn(Scenario.BLOCKING)) {
      try (var running = Running.start(subject, null, options)) {
        expect(
            running,
            "/check",
            "the blocking check's answers",
            run -> answeredBy(run, "in-process"));
      }
    }
  }

  private static boolean answeredBy(Result run, String backend) {
    Result.Group answers = run.backends().get(backend);
    return answers != null && answers.count() == run.sent();
  }

  /** Tries again, because a cold JVM may miss its own timeout at first. */
  private static void expect(Running running, String path, String what, Predicate<Result> holds)
      throws IOException, InterruptedException {
    try (var generator = new Generator(Target.of(running.url(path), 0))) {
      for (int attempt = 1; ; attempt++) {
        Result run = generator.run(FEW_CHECKS, progress -> true);
        if (holds.test(run)) {
          return;
        }
        if (attempt == TRIES) {
          throw new IOException(
              "expected " + what + " on " + path + ", but got " + run.outcomes().keySet());
        }
      }
    }
  }
}
