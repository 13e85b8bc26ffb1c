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
    Protocol protocol,
    Deadline deadline,
    MemoryBudget.Account memory) {

  public Call with(Deadline changed) {
    return new Call(route, request, protocol, changed, memory);
  }

  public Call with(Request changed) {
    return new Call(route, changed, protocol, deadline, memory);
  }
}
