package dev.checkgate.route;

import dev.checkgate.check.Checker;
import dev.checkgate.check.MemoryBudget;
import java.time.Duration;
import java.util.function.Supplier;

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
    Checker checker) {}
