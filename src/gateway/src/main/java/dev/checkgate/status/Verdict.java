package dev.checkgate.status;

import static java.util.stream.Collectors.joining;

import dev.checkgate.core.Cause.Party;
import dev.checkgate.core.metrics.Result;
import dev.checkgate.server.Readiness.Phase;
import dev.checkgate.status.Validator.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the page says of one route: whether it keeps up, and if not, who is the bottleneck. */
record Verdict(Kind kind, String headline, String explanation) {
  enum Kind {
    STARTING,
    DRAINING,
    IDLE,
    WAITING,
    WELL,
    CALLER,
    GATEWAY,
    VALIDATOR;

    boolean isTrouble() {
      return compareTo(WELL) > 0;
    }
  }

  /** More invalid requests than a browser or a person with curl leaves behind. */
  private static final int FEWEST_INVALID = 10;

  private static final int MOST_NAMED = 2;

  /**
   * @param stale how many of the checks got a stale answer
   * @param denials null unless every answer is a denial
   */
  static Verdict of(
      Phase phase,
      Counts<Result> checks,
      long stale,
      @Nullable String denials,
      List<Validator> validators,
      int inFlight) {
    Optional<Verdict> trouble =
        Loss.chief(checks, !validators.isEmpty())
            .map(
                loss ->
                    bottleneck(loss, validators)
                        .withStandIns(checks.sum(Result::isFallback), stale))
            .or(() -> troubledValidators(checks, validators))
            .map(verdict -> denials == null ? verdict : verdict.and(denials))
            .or(
                () ->
                    Optional.ofNullable(denials)
                        .map(
                            words ->
                                new Verdict(Kind.VALIDATOR, "Every answer is a denial", words)))
            .or(() -> invalidRequests(checks));
    // Checks are served in every phase, so a phase hides no trouble.
    return switch (phase) {
      case READY -> trouble.orElseGet(() -> calm(checks, inFlight));
      case STARTING -> during(Kind.STARTING, "Warming up", trouble);
      case DRAINING -> during(Kind.DRAINING, "Shutting down", trouble);
    };
  }

  private static Verdict during(Kind kind, String phase, Optional<Verdict> trouble) {
    return trouble
        .map(verdict -> verdict.and("The gateway is " + phase.toLowerCase(Locale.ROOT) + "."))
        .orElse(new Verdict(kind, phase, "/healthz answers 503. Checks that arrive are served."));
  }

  private static Verdict bottleneck(Loss loss, List<Validator> validators) {
    Verdict verdict =
        switch (loss.party()) {
          case CALLER ->
              new Verdict(Kind.CALLER, "The callers are the bottleneck", loss.explanation());
          case GATEWAY ->
              new Verdict(Kind.GATEWAY, "The gateway is the bottleneck", loss.explanation());
          case VALIDATOR ->
              new Verdict(
                  Kind.VALIDATOR,
                  describe(validators)
                      .orElse("Checks were lost at " + names(suspects(validators), "validator ")),
                  loss.explanation());
        };
    if (loss.party() != Party.VALIDATOR) {
      // A slow validator may be the gateway's own doing, but not a broken one.
      List<Validator> broken =
          validators.stream()
              .filter(each -> each.breakerOpen() || each.state() == State.FAILING)
              .toList();
      verdict = describe(broken).map(words -> words + ".").map(verdict::and).orElse(verdict);
    }
    return withTimeouts(verdict, validators);
  }

  /** One that has recovered still answers for the checks that it lost. */
  private static List<Validator> suspects(List<Validator> validators) {
    List<Validator> failed = validators.stream().filter(Validator::failedLately).toList();
    return failed.isEmpty() ? validators : failed;
  }

  private static Verdict withTimeouts(Verdict verdict, List<Validator> validators) {
    return validators.stream().anyMatch(each -> each.breakerOpen() && each.state() == State.SLOW)
        ? verdict.and("Calls hang, or take longer than their timeout.")
        : verdict;
  }

  private Verdict withStandIns(long degraded, long stale) {
    Verdict verdict = stale > 0 ? and("The cache is giving stale answers.") : this;
    return degraded > stale ? verdict.and("The fallback is answering.") : verdict;
  }

  private static Optional<Verdict> troubledValidators(
      Counts<Result> checks, List<Validator> validators) {
    String explanation;
    if (checks.sum(Result::isValid) == 0) {
      explanation = "No checks are arriving, and only a check can show that this has changed.";
    } else if (checks.sum(Result::isLost) == 0) {
      explanation = "Checks are still answered on time.";
    } else {
      explanation = "Few checks have been lost to it.";
    }
    return describe(validators)
        .map(
            headline ->
                withTimeouts(new Verdict(Kind.VALIDATOR, headline, explanation), validators));
  }

  private static Optional<Verdict> invalidRequests(Counts<Result> checks) {
    Predicate<Result> invalid = result -> !result.isValid();
    long count = checks.sum(invalid);
    return checks
        .commonest(invalid, result -> Loss.of(result, true).explanation())
        .filter(words -> count >= FEWEST_INVALID && Counts.areTooMany(count, checks.total()))
        .map(words -> new Verdict(Kind.CALLER, "Callers send invalid requests", words));
  }

  private static Verdict calm(Counts<Result> checks, int inFlight) {
    long valid = checks.sum(Result::isValid);
    long onTime = checks.sum(Result::isOnTime);
    if (valid == 0) {
      return inFlight > 0
          ? new Verdict(
              Kind.WAITING,
              "Waiting for answers",
              "Checks are in flight, and none has ended lately.")
          : new Verdict(Kind.IDLE, "Idle", "No checks are arriving.");
    }
    if (2 * onTime <= valid) {
      return new Verdict(
          Kind.WAITING, "Too few checks to judge", "Too few were lost to name a bottleneck.");
    }
    return new Verdict(
        Kind.WELL,
        "Keeping up",
        100 * onTime >= 99 * valid
            ? "No bottleneck: at least 99% of checks are answered on time."
            : "Too few checks were lost to name a bottleneck.");
  }

  /** Such as "Validator a:80 is down, and b:80 is overloaded". Empty if none is in trouble. */
  private static Optional<String> describe(List<Validator> validators) {
    List<String> clauses = new ArrayList<>();
    for (State state : State.values()) {
      List<Validator> some = validators.stream().filter(each -> each.state() == state).toList();
      if (state.isTrouble() && !some.isEmpty()) {
        clauses.add(
            names(some, clauses.isEmpty() ? "Validator " : "")
                + (some.size() == 1 ? " is " : " are ")
                + (state == State.SLOW ? "timing out" : state.name().toLowerCase(Locale.ROOT)));
      }
    }
    return clauses.stream().limit(2).reduce((worst, next) -> worst + ", and " + next);
  }

  private static String names(List<Validator> some, String noun) {
    if (some.size() > MOST_NAMED) {
      return some.size() + " validators";
    }
    return (some.size() == 1 ? noun : noun.replace(" ", "s "))
        + some.stream().map(Validator::label).collect(joining(" and "));
  }

  private Verdict and(String sentence) {
    return new Verdict(kind, headline, explanation + " " + sentence);
  }
}
