package dev.checkgate.check;

/**
 * One try at one validator. Times are nanoseconds on the clock of the call's event loop.
 *
 * @param validator its name in logs and metrics
 * @param budgetNanos the timeout, or what is left of the deadline if that is less
 */
public record Attempt(Call call, String validator, long startedAt, long budgetNanos) {

  public static Attempt start(Call call, String validator) {
    long now = call.deadline().now();
    return new Attempt(call, validator, now, call.deadline().budgetAt(now));
  }

  public long now() {
    return call.deadline().now();
  }

  public long remaining() {
    return startedAt + budgetNanos - now();
  }
}
