package dev.checkgate.check;

/**
 * One check on its way to a validator. It is immutable: a stage passes on a changed copy.
 *
 * @param route the name of its route; empty if its path has none
 * @param memory the account that the request and its answer are charged to
 */
public record Call(
    String route,
    Request request,
    Standing standing,
    Protocol protocol,
    Deadline deadline,
    MemoryBudget.Account memory) {

  public Call with(Deadline changed) {
    return new Call(route, request, standing, protocol, changed, memory);
  }

  public Call with(Request changed) {
    return new Call(route, changed, standing, protocol, deadline, memory);
  }
}
