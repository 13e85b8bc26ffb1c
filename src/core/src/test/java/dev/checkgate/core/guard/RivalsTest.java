package dev.checkgate.core.guard;

import static dev.checkgate.core.Priority.CRITICAL;
import static dev.checkgate.core.Priority.NORMAL;
import static dev.checkgate.core.Priority.SHEDDABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import org.junit.jupiter.api.Test;

class RivalsTest {
  private final Rivals rivals = new Rivals();

  private boolean isOutranked(Priority priority, String caller, int second) {
    return rivals.outrank(new Standing(priority, caller), second * 1_000_000_000L);
  }

  @Test
  void eachBetterClassCountsForAWhile() {
    assertThat(isOutranked(CRITICAL, null, -5)).isFalse();
    assertThat(isOutranked(NORMAL, null, 3)).isTrue();
    assertThat(isOutranked(SHEDDABLE, null, 8)).isTrue();
    assertThat(isOutranked(NORMAL, null, 8)).isFalse();
    assertThat(isOutranked(SHEDDABLE, null, 30)).isFalse();
  }

  @Test
  void soDoesAnotherCaller() {
    assertThat(isOutranked(NORMAL, "a", 0)).isFalse();
    assertThat(isOutranked(NORMAL, "a", 1)).isFalse();
    assertThat(isOutranked(NORMAL, "b", 2)).isTrue();
    assertThat(isOutranked(NORMAL, "b", 3)).isTrue();
    assertThat(isOutranked(NORMAL, "c", 3600)).isFalse();
  }
}
