package dev.checkgate.route;

import dev.checkgate.check.Checker;
import java.time.Duration;

/**
 * Where checks are posted, and what then happens to them.
 *
 * @param timeout the most that one attempt may take
 * @param checker the first of the route's {@link Stages}
 */
public record Route(String path, Duration sla, Duration timeout, int maxBody, Checker checker) {}
