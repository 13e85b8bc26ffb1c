package dev.checkgate.transport;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class Http2WearTest {
  private static final long SECOND = 1_000_000_000L;

  private final Http2Wear wear = new Http2Wear();

  @Test
  void aConnectionThatFallsSilentWearsOut() {
    wear.cancelled(0);
    wear.cancelled(SECOND);
    assertThat(wear.isWornOut()).isFalse();
    wear.cancelled(2 * SECOND);
    assertThat(wear.isWornOut()).isTrue();
  }

  @Test
  void oneThatStillAnswersLastsForAHundredCancels() {
    for (int i = 0; i < 99; i++) {
      wear.cancelled(i * SECOND);
      wear.answered();
    }
    assertThat(wear.isWornOut()).isFalse();
    wear.cancelled(99 * SECOND);
    assertThat(wear.isWornOut()).isTrue();
  }
}
