package dev.checkgate.blocking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.blocking.BlockingCheck.Answer;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import dev.checkgate.support.VirtualCalls;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class BlockingStageTest {
  private static final Checker ECHO =
      call -> Mono.just(new Outcome.Answered(200, call.headers(), call.body()));

  private final VirtualCalls calls = new VirtualCalls();
  @AutoClose private final BlockingThreads threads = new BlockingThreads(2);

  private CompletableFuture<Outcome> start(BlockingCheck check, Checker next) {
    return new BlockingStage(check, threads, next).check(calls.call("body")).toFuture();
  }

  private static Reason reason(CompletableFuture<Outcome> outcome) {
    return ((Outcome.Problem) outcome.join()).reason();
  }

  @Test
  void answersFromBoundedElasticWithVirtualThreadsWhereTheJdkHasThem() {
    var answer =
        (Outcome.Answered)
            start(
                    request ->
                        Optional.of(
                            Answer.json(
                                403,
                                Thread.currentThread() + " " + request.headers().get("x-account"))),
                    ECHO)
                .join();
    assertThat(answer.status()).isEqualTo(403);
    assertThat(answer.body())
        .asString()
        .contains("boundedElastic", "[a-1]")
        .startsWith(Runtime.version().feature() >= 21 ? "VirtualThread" : "Thread");
  }

  @Test
  void letsTheCheckGoOnWithItsOwnBytes() {
    BlockingCheck scribbling =
        request -> {
          request.body()[0] = '!';
          return Optional.empty();
        };
    assertThat(((Outcome.Answered) start(scribbling, ECHO).join()).body())
        .asString()
        .isEqualTo("body");
  }

  @Test
  void failsClosed() {
    List<BlockingCheck> faulty =
        List.of(
            request -> {
              throw new SQLException();
            },
            request -> {
              throw new NoClassDefFoundError();
            },
            request -> {
              throw new RejectedExecutionException();
            },
            request -> Optional.of(new Answer(200, "a\r\nb: c", new byte[0])),
            request -> null);
    for (BlockingCheck check : faulty) {
      assertThat(reason(start(check, ECHO))).isEqualTo(Reason.CHECK_FAILED);
    }
    assertThat(reason(start(request -> Optional.empty(), BlockingStage.NO_VALIDATOR)))
        .isEqualTo(Reason.CHECK_FAILED);
  }

  @Test
  void isInterruptedAtTheDeadline() throws Exception {
    var entered = new CountDownLatch(1);
    var outcome =
        start(
            request -> {
              entered.countDown();
              Thread.sleep(Long.MAX_VALUE);
              return Optional.empty();
            },
            ECHO);
    entered.await();
    calls.advance(289);
    assertThat(outcome).isNotDone();
    calls.advance(1);
    assertThat(reason(outcome)).isEqualTo(Reason.TIMEOUT);
    await().until(() -> threads.busy() == 0);
  }

  @Test
  void oneThatIgnoresInterruptsKeepsItsThreadAndNothingQueuesBehindIt() throws Exception {
    var entered = new Semaphore(0);
    var release = new Semaphore(0);
    BlockingCheck stubborn =
        request -> {
          entered.release();
          release.acquireUninterruptibly();
          return Optional.empty();
        };
    start(stubborn, ECHO);
    entered.acquire();
    calls.advance(300);
    for (int i = 0; i < 50; i++) {
      assertThat(start(request -> Optional.empty(), ECHO).join())
          .isInstanceOf(Outcome.Answered.class);
    }
    start(stubborn, ECHO);
    entered.acquire();
    calls.advance(300);
    assertThat(reason(start(stubborn, ECHO))).isEqualTo(Reason.OVERLOADED);
    release.release(2);
    await().until(() -> threads.busy() == 0);
  }
}
