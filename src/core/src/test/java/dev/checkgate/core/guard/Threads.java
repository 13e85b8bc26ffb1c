package dev.checkgate.core.guard;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs work on several threads at once. */
final class Threads {
  private Threads() {}

  /** Gives each thread its number, and returns when all have ended. Fails if any did. */
  static void together(int count, IntConsumer work) {
    var start = new Phaser(count);
    CompletableFuture.allOf(
            IntStream.range(0, count)
                .mapToObj(
                    number ->
                        CompletableFuture.runAsync(
                            () -> {
                              start.arriveAndAwaitAdvance();
                              work.accept(number);
                            },
                            task -> new Thread(task).start()))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }
}
