package dev.checkgate.telemetry;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Priority;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Counts one route's checks by priority. */
final class PriorityMeters implements CheckListener {
  private record Counters(Counter checks, Counter onTime, Counter shed) {}

  private final Map<Priority, Counters> counters = new EnumMap<>(Priority.class);

  PriorityMeters(MeterRegistry registry, String route) {
    for (Priority priority : Priority.values()) {
      Tags tags = GaugeSet.tagsOf(route).and("priority", priority.label());
      BiFunction<String, String, Counter> counter =
          (name, description) ->
              Counter.builder("checkgate.priority." + name)
                  .description(description)
                  .tags(tags)
                  .register(registry);
      counters.put(
          priority,
          new Counters(
              counter.apply("checks", "Checks that have ended"),
              counter.apply("on.time", "Checks that got a healthy answer within the SLA"),
              counter.apply("shed", "Checks refused as overloaded or rate-limited")));
    }
  }

  @Override
  public void ended(Call call, @Nullable Outcome outcome) {
    Counters own = Objects.requireNonNull(counters.get(call.standing().priority()));
    own.checks().increment();
    Cause cause = Ending.causeOf(outcome);
    if (cause != null && cause.shedsLoad()) {
      own.shed().increment();
    } else if (Ending.isOnTime(call, outcome)) {
      own.onTime().increment();
    }
  }
}
