package dev.checkgate.core.metrics;

import static java.util.stream.Collectors.groupingBy;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Priority;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Shows counts as counters. They are summed at a scrape, and cost a check nothing. */
public record TallyMetrics(MeterRegistry registry, Tags owner, Counts counts) {

  /** Binds the series of the results that can occur. */
  public void bindOutcomes(Predicate<Result> possible) {
    List<Result> results = where(possible);
    results.stream()
        .collect(groupingBy(result -> outcomeTags(result.kind().ending(), result.reason())))
        .forEach(this::checks);
    for (Cause cause : Cause.values()) {
      if (results.stream().anyMatch(result -> result.cause() == cause)) {
        refusals(cause, causedBy(cause));
      }
    }
    add(
        "on.time",
        "Checks that got a healthy answer of the validator's own within the SLA",
        Tags.empty(),
        where(Result::isOnTime));
    alsoAs("caller.timeouts", Cause.SHORT_DEADLINE);
  }

  public void bindPriorities() {
    for (Priority priority : Priority.values()) {
      Tags tags = Tags.of("priority", priority.label());
      Predicate<Result> own = result -> result.priority() == priority;
      add("priority.checks", "Checks that have ended", tags, where(own));
      add(
          "priority.on.time",
          "Checks that got a healthy answer within the SLA",
          tags,
          where(own.and(Result::isOnTime)));
      add(
          "priority.shed",
          "Checks refused as overloaded or rate-limited",
          tags,
          where(own.and(Result::isShed)));
    }
  }

  /** For the requests whose path has no route. */
  public void bindAllAsNotFound() {
    checks(outcomeTags(Ending.REFUSED, Cause.UNKNOWN_PATH.reason().label()), Result.ALL);
    refusals(Cause.UNKNOWN_PATH, Result.ALL);
  }

  private static Tags outcomeTags(Ending ending, @Nullable String reason) {
    return Tags.of(
        "outcome", ending.label(), "reason", Objects.requireNonNullElse(reason, Ending.NO_REASON));
  }

  private void checks(Tags outcome, List<Result> results) {
    add("checks", "Checks by how they ended", outcome, results);
  }

  private void refusals(Cause cause, List<Result> results) {
    add(
        "refusals",
        "The gateway's own refusals, with those that the fallback replaced",
        Tags.of("cause", cause.label(), "party", cause.party().name().toLowerCase(Locale.ROOT)),
        results);
  }

  public void alsoAs(String name, Cause cause) {
    add(name, "Refusals with the cause " + cause.label(), Tags.empty(), causedBy(cause));
  }

  private void add(String name, String description, Tags tags, List<Result> results) {
    FunctionCounter.builder(
            "checkgate." + name, counts, all -> results.stream().mapToLong(all::of).sum())
        .description(description)
        .tags(owner.and(tags))
        .register(registry);
  }

  private static List<Result> causedBy(Cause cause) {
    return where(result -> result.cause() == cause);
  }

  private static List<Result> where(Predicate<Result> test) {
    return Result.ALL.stream().filter(test).toList();
  }
}
