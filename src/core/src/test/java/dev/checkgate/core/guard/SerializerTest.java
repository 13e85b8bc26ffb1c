package dev.checkgate.core.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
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
              LockSupport.parkNanos(1000);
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
  void offersAreDroppedWhileTheQueueIsFull() {
    List<Integer> numbers = IntStream.range(0, 2 * Serializer.MOST_TAKEN_ON).boxed().toList();
    serializer.execute(
        () ->
            Threads.together(
                1, thread -> numbers.forEach(n -> serializer.offer(() -> ran.add(n)))));
    assertThat(ran).isEqualTo(numbers.subList(0, Serializer.MOST_TAKEN_ON));
    assertThat(serializer.offer(ran::clear)).isTrue();
  }

  @Test
  void anUpdateThatFailsHarmsNoOther() {
    serializer.execute(
        () -> {
          serializer.execute(SerializerTest::fail);
          serializer.execute(() -> ran.add(1));
          fail();
        });
    serializer.execute(() -> ran.add(2));
    assertThat(ran).containsExactly(1, 2);
  }

  private static void fail() {
    throw new IllegalStateException("bug");
  }
}
