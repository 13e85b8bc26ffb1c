package dev.checkgate.check;

/**
 * One check on its way to a validator. It is immutable: a stage passes on a changed copy.
 *
 * @param memory the account that the request and its answer are charged to
 */
public record Call(
    Request request, Protocol protocol, Deadline deadline, MemoryBudget.Account memory) {

  public Call with(Deadline changed) {
    return new Call(request, protocol, changed, memory);
  }

  public Call with(Request changed) {
    return new Call(changed, protocol, deadline, memory);
  }
}
