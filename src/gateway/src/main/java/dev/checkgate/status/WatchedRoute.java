package dev.checkgate.status;

import dev.checkgate.group.Group;
import dev.checkgate.telemetry.Tally;
import java.time.Duration;
import java.util.List;

/**
 * What the page needs of a route, as it is at one sample.
 *
 * @param serves its methods and path
 * @param groups its validators, and then any backup
 */
public record WatchedRoute(
    String name,
    String serves,
    Duration sla,
    boolean hasPriorities,
    List<Group> groups,
    Tally tally) {
  Group group() {
    return groups.get(0);
  }
}
