package dev.checkgate.core.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The policy alone, on a pool of permits that never leaves one idle while a check waits. */
class FairQueueTest {
  private static final class Check {
    final Standing standing;
    final double seconds;
    FairQueue<Check>.Lane lane;
    FairQueue<Check>.Hold hold;
    double endsAt;

    Check(Standing standing, double seconds) {
      this.standing = standing;
      this.seconds = seconds;
    }
  }

  private final FairQueue<Check> queue = new FairQueue<>();
  private final PriorityQueue<Check> running =
      new PriorityQueue<>(Comparator.comparingDouble(check -> check.endsAt));
  private final Map<String, Double> held = new HashMap<>();

  private void arrive(Check check, int room) {
    check.lane = queue.enter(check.standing, check);
    if (queue.waiting() > room) {
      queue.pollLast();
    }
  }

  private void runUntil(double now, int permits) {
    while (!running.isEmpty() && running.peek().endsAt <= now) {
      Check ended = running.poll();
      queue.release(ended.hold, ended.seconds);
      held.merge(ended.standing.caller(), ended.seconds, Double::sum);
    }
    while (running.size() < permits && queue.waiting() > 0) {
      Check next = queue.removeFirst();
      next.hold = queue.hold(next.standing, 0.15);
      next.endsAt = now + next.seconds;

      running.add(next);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void permitTimeIsSharedMaxMinFairly(int seed) {
    var random = new Random(seed);
    int permits = 100;
    double seconds = 60;
    double[] wanted = random.doubles(random.nextInt(3, 9), 2, 80).sorted().toArray();
    double[] cost = random.doubles(wanted.length, 0.05, 0.25).toArray();
    for (double now = 0; now < seconds; now += 0.0005) {
      for (int i = 0; i < wanted.length; i++) {
        if (random.nextDouble() < 0.0005 * wanted[i] / cost[i]) {
          arrive(new Check(new Standing(Priority.NORMAL, "" + i), cost[i]), 100);
        }
      }
      runUntil(now, permits);
    }
    // Water-filling, from the smallest demand up.
    double left = permits;
    for (int i = 0; i < wanted.length; i++) {
      double share = Math.min(wanted[i], left / (wanted.length - i));
      left -= share;
      assertThat(held.get("" + i) / seconds)
          .as("caller %d of %s", i, Arrays.toString(wanted))
          .isCloseTo(share, within(0.3 + 0.05 * share));
    }
  }

  @Test
  void whateverHappensTheBestClassGoesFirstTheWorstIsRefusedAndEachCheckLeavesOnce() {
    var random = new Random(5);
    List<Check> waiting = new ArrayList<>();
    List<Check> holding = new ArrayList<>();
    for (int step = 0; step < 50_000; step++) {
      int action = random.nextInt(8);
      List<Priority> present =
          waiting.stream().map(check -> check.standing.priority()).sorted().toList();
      if (action < 3) {
        var check =
            new Check(
                new Standing(
                    List.of(Priority.values()).get(random.nextInt(3)), "" + random.nextInt(5)),
                random.nextDouble());

        check.lane = queue.enter(check.standing, check);
        waiting.add(check);
      } else if (action < 6 && waiting.isEmpty()) {
        assertThat(queue.pollLast()).isNull();
        queue.endOverload();
      } else if (action < 6) {
        Check out =
            action == 3
                ? queue.removeFirst()
                : action == 4 ? queue.pollLast() : waiting.get(random.nextInt(waiting.size()));
        assertThat(queue.remove(out.lane, out)).isEqualTo(action == 5);
        assertThat(waiting.remove(out)).isTrue();
        if (action < 5) {
          assertThat(out.standing.priority())
              .isEqualTo(present.get(action == 3 ? 0 : present.size() - 1));
        }
        if (action == 3) {
          out.hold = queue.hold(out.standing, 0.5);
          holding.add(out);
        }

      } else if (!holding.isEmpty()) {
        Check ended = holding.remove(random.nextInt(holding.size()));
        queue.release(ended.hold, ended.seconds);
      }
      assertThat(queue.waiting()).isEqualTo(waiting.size());
    }
  }

  @Test
  void aMillionNamesTakeBoundedMemory() {
    for (int i = 0; i < 1_000_000; i++) {
      arrive(new Check(new Standing(Priority.NORMAL, "" + i), 0.1), 50);
      runUntil(i / 3000.0, 100);
      held.clear();
    }
    assertThat(queue.callers()).isLessThanOrEqualTo(FairShares.MOST_IDLE + 150);
  }
}
