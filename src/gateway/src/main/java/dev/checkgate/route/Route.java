package dev.checkgate.route;

import dev.checkgate.check.Checker;
import dev.checkgate.check.FixedHeaders;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/**
 * Which checks belong together, and what happens to them.
 *
 * @param timeout the most that one attempt may take
 * @param memory opens a check's account
 * @param checker the first of the route's {@link Stages}
 */
public record Route(
    String name,
    RoutePath path,
    Methods methods,
    Duration sla,
    Duration timeout,
    int maxBody,
    Supplier<MemoryBudget.Account> memory,
    Classifier classifier,
    FixedHeaders fixedHeaders,
    Checker checker) {

  /**
   * For a path that no route has. Its body is read too, to keep the connection or to answer a
   * health check.
   */
  public static Route none(MemoryBudget budget) {
    return new Route(
        "",
        RoutePath.parse("/**"),
        Methods.ANY,
        Duration.ZERO,
        Duration.ZERO,
        MemoryBudget.ORDINARY_BYTES,
        budget::open,
        new Classifier(null, Map.of(), Map.of(), null),
        FixedHeaders.NONE,
        call -> Mono.just(Outcome.refusal(Cause.UNKNOWN_PATH)));
  }
}
