package dev.checkgate.status;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.VirtualCalls;
import org.junit.jupiter.api.Test;

class HeaviestCallersTest {
  private final VirtualCalls calls = new VirtualCalls();
  private final HeaviestCallers callers = new HeaviestCallers(() -> calls.clock.now(NANOSECONDS));

  @Test
  void aFloodAndASlowCallerStandOutAmongCountlessNamesAndAreSoonForgotten() {
    for (int i = 0; i < 30_000; i++) {
      callers.add("once " + i, true, 0);
      if (i % 10 == 0) {
        callers.add("flood", false, 0);
      }
      if (i % 10_000 == 0) {
        callers.add("slow", true, 200_000_000);
      }
    }
    calls.advance(3000);
    assertThat(callers.rows())
        .hasSize(5)
        .startsWith(
            new HeaviestCallers.Row("slow", 1, 1, 1), new HeaviestCallers.Row("flood", 1000, 0, 0));
    calls.advance(3000);
    assertThat(callers.rows()).isEmpty();
  }
}
