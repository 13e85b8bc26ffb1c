package dev.checkgate.warmup;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CompilationTest {
  private long now = 5;
  private long compiling = MILLISECONDS.toNanos(3000);
  private final Compilation compilation = new Compilation(() -> now, () -> compiling);

  private boolean settledAfter(long millis, long compilingMillis, long checks) {
    now += MILLISECONDS.toNanos(millis);
    compiling += MILLISECONDS.toNanos(compilingMillis);
    return compilation.hasSettled(checks);
  }

  @Test
  void itSettlesInTheFirstQuietSecondHoweverBusyTheEarlierOnes() {
    for (int second = 0; second < 20; second++) {
      assertThat(settledAfter(1000, 1050, 100_000)).isFalse();
    }
    assertThat(settledAfter(1000, 300, 100_000)).isTrue();
  }

  @Test
  void aCompilerThatRestsBeforeTheCodeIsHotHasNotSettled() {
    assertThat(settledAfter(1000, 0, Compilation.LEAST_CHECKS - 1)).isFalse();
    assertThat(settledAfter(1000, 0, Compilation.LEAST_CHECKS)).isTrue();
  }

  @Test
  void oneLongCompilationDoesNotPassForRest() {
    assertThat(settledAfter(500, 0, 100_000)).isFalse();
    assertThat(settledAfter(500, 1100, 100_000)).isFalse();
  }
}
