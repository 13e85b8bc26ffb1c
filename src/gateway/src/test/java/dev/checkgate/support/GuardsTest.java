package dev.checkgate.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.io.EventLoops;
import io.netty.buffer.ByteBufAllocator;
import org.junit.jupiter.api.Test;

class GuardsTest {
  @Test
  void catchesABlockingCallOnAnEventLoop() throws Exception {
    try (var loops = new EventLoops("guarded", 1)) {
      loops
          .group()
          .submit(
              () -> {
                Thread.sleep(1);
                return null;
              })
          .get();
    }
    assertThat(Guards.blockingCalls()).anyMatch(call -> call.contains("Thread.sleep"));
  }

  @Test
  void catchesALeakedBuffer() {
    ByteBufAllocator.DEFAULT.directBuffer(1).touch("left on purpose");
    await().until(() -> Guards.leaks().stream().anyMatch(leak -> leak.contains("left on purpose")));
  }
}
