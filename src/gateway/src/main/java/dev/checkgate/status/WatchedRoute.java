package dev.checkgate.status;

import dev.checkgate.group.Group;
import dev.checkgate.telemetry.Tally;
import java.time.Duration;

/**
 * What the page needs of a route, as it is at one sample.
 *
 * @param serves its methods and path
 */
public record WatchedRoute(
    String name, String serves, Duration sla, boolean hasPriorities, Group group, Tally tally) {}
