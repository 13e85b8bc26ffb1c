package dev.checkgate.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.LogLines;
import dev.checkgate.support.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SerializerTest {
  private final Serializer serializer = new Serializer();
  private final List<Integer> ran = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void losesNoUpdateAndKeepsEachThreadsOrder(int seed) {
    int each = 50_000;
    int[] inOrder = new int[4];
    int[] total = new int[1];
    Threads.together(
        inOrder.length,
        thread -> {
          var random = new Random(10L * seed + thread);
          for (int i = 0; i < each; i++) {
            int number = i;
            serializer.execute(
                () -> {
                  inOrder[thread] += inOrder[thread] == number ? 1 : 0;
                  total[0]++;
                });
            if (random.nextInt(1000) == 0) {
              assertThat(serializer.callNow(() -> inOrder[thread])).isEqualTo(i + 1);
            }
          }
        });
    assertThat(inOrder).containsOnly(each);
    assertThat(total[0]).isEqualTo(inOrder.length * each);
  }

  @Test
  void aThreadThatFindsItBusyGoesOnAndTheBusyOneRunsItsUpdate() {
    serializer.execute(
        () -> {
          Threads.together(1, thread -> serializer.execute(() -> ran.add(2)));
          ran.add(1);
        });
    assertThat(ran).containsExactly(1, 2);
  }

  @Test
  void aThreadWaitsOnceTheQueueIsFull() throws InterruptedException {
    List<Integer> numbers = IntStream.rangeClosed(0, Serializer.MOST_QUEUED).boxed().toList();
    var other = new Thread(() -> numbers.forEach(n -> serializer.execute(() -> ran.add(n))));
    serializer.execute(
        () -> {
          other.start();
          await().until(() -> other.getState() == Thread.State.WAITING);
        });
    other.join();
    assertThat(ran).isEqualTo(numbers);
  }

  @Test
  void aQueuedUpdateThatFailsIsLoggedAndHarmsNoOther() {
    try (var log = new LogLines()) {
      serializer.execute(
          () ->
              Threads.together(
                  1,
                  thread -> {
                    serializer.execute(SerializerTest::fail);
                    serializer.execute(() -> ran.add(1));
                  }));
      assertThat(log.lines).contains("ERROR A queued update failed");
    }
    assertThat(ran).containsExactly(1);
  }

  @Test
  void aThreadsOwnFailureReachesItAndFreesTheSerializer() {
    assertThatThrownBy(() -> serializer.execute(SerializerTest::fail)).hasMessage("bug");
    Threads.together(1, thread -> serializer.execute(() -> ran.add(1)));
    assertThat(ran).containsExactly(1);
  }

  private static void fail() {
    throw new IllegalStateException("bug");
  }
}
