package dev.checkgate.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Cause;
import dev.checkgate.support.Calls;
import dev.checkgate.support.VirtualCalls;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class CpuGuardTest {
  private final VirtualCalls calls = new VirtualCalls();
  private long behindMillis;
  private final CpuGuard guard =
      new CpuGuard(
          loop -> behindMillis * 1_000_000,
          Precedence.of(true, true),
          call -> Mono.just(Calls.answer(200, "")));

  private boolean admits(long millis) {
    behindMillis = millis;
    return !Cause.CPU.refusal().equals(guard.check(calls.call("")).block());
  }

  @Test
  void ridesOutAPauseThenKeepsTheBacklogShortThenRelaxes() {
    assertThat(admits(300)).isTrue();
    assertThat(admits(301)).isFalse();
    assertThat(admits(50)).isTrue();
    calls.advance(299);
    assertThat(admits(51)).isFalse();
    calls.advance(300);
    assertThat(admits(300)).isTrue();
  }
}
