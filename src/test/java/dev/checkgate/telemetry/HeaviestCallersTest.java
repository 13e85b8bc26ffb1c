package dev.checkgate.telemetry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Cause;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Priority;
import dev.checkgate.check.Standing;
import dev.checkgate.check.Timeline;
import dev.checkgate.support.Calls;
import dev.checkgate.support.VirtualCalls;
import org.junit.jupiter.api.Test;

class HeaviestCallersTest {
  private final VirtualCalls calls = new VirtualCalls();
  private final HeaviestCallers callers = new HeaviestCallers(() -> calls.clock.now(NANOSECONDS));

  private void end(String caller, Outcome outcome, Timeline timeline) {
    callers.ended(
        Calls.from(new Standing(Priority.NORMAL, caller), calls.call("")), outcome, timeline);
  }

  @Test
  void aFloodAndASlowCallerStandOutAmongCountlessNamesAndAreSoonForgotten() {
    var slow = new Timeline(calls.clock);
    slow.beginBlockingCheck();
    calls.advance(200);
    for (int i = 0; i < 30_000; i++) {
      end("once " + i, Calls.OK, new Timeline(calls.clock));
      if (i % 10 == 0) {
        end("flood", Cause.LIMIT.refusal(), new Timeline(calls.clock));
      }
      if (i % 10_000 == 0) {
        end("slow", Calls.OK, slow);
      }
    }
    calls.advance(3000);
    assertThat(callers.rows().get("default"))
        .hasSize(5)
        .startsWith(
            new HeaviestCallers.Row("slow", 1, 1, 1), new HeaviestCallers.Row("flood", 1000, 0, 0));
    calls.advance(3000);
    assertThat(callers.rows().get("default")).isEmpty();
  }
}
