package dev.checkgate.support;

import dev.checkgate.check.Call;
import java.time.Duration;
import reactor.test.scheduler.VirtualTimeScheduler;

/** Calls on a clock that the test moves. */
public final class VirtualCalls {
  public final VirtualTimeScheduler clock = VirtualTimeScheduler.create();

  public Call call(String body) {
    return call(body, 300);
  }

  public Call call(String body, long callersMillis) {
    return Calls.call(clock, body, callersMillis);
  }

  public void advance(long millis) {
    clock.advanceTimeBy(Duration.ofMillis(millis));
  }
}
