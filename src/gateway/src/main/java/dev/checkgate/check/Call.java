package dev.checkgate.check;

import dev.checkgate.core.Deadline;
import dev.checkgate.core.Standing;
import dev.checkgate.core.guard.Permit;
import org.jspecify.annotations.Nullable;

/**
 * One check on its way to a validator. A stage that changes it passes on a copy.
 *
 * @param route the name of its route; empty if its path has none
 * @param memory the account that the request and its answer are charged to
 * @param permit null until it has been admitted
 * @param onVerdict runs when the head of an answer other than a 5xx has come
 */
public record Call(
    String route,
    Request request,
    Standing standing,
    Protocol protocol,
    Deadline deadline,
    MemoryBudget.Account memory,
    Timeline timeline,
    @Nullable Permit permit,
    Runnable onVerdict) {

  public Call(
      String route,
      Request request,
      Standing standing,
      Protocol protocol,
      Deadline deadline,
      MemoryBudget.Account memory) {
    this(
        route,
        request,
        standing,
        protocol,
        deadline,
        memory,
        new Timeline(deadline.scheduler()),
        null,
        () -> {});
  }

  public Call with(Request changed) {
    return new Call(
        route, changed, standing, protocol, deadline, memory, timeline, permit, onVerdict);
  }

  public Call with(Deadline other) {
    return new Call(route, request, standing, protocol, other, memory, timeline, permit, onVerdict);
  }

  public Call onVerdict(Runnable action) {
    return new Call(route, request, standing, protocol, deadline, memory, timeline, permit, action);
  }

  public Call with(Permit held) {
    return new Call(
        route, request, standing, protocol, deadline, memory, timeline, held, onVerdict);
  }
}
