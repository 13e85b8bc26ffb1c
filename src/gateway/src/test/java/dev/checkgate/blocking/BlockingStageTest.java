package dev.checkgate.blocking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.blocking.BlockingCheck.Answer;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.core.Cause;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.protocol.GrpcStatus;
import dev.checkgate.support.Calls;
import dev.checkgate.support.VirtualCalls;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

class BlockingStageTest {
  private static final Checker ECHO =
      call -> Mono.just(Calls.answer(200, new String(call.request().body(), UTF_8)));

  private final VirtualCalls calls = new VirtualCalls();
  private final Queue<BlockingCheck> checks = new ConcurrentLinkedQueue<>();

  @AutoClose
  private final BlockingRunner threads =
      new BlockingRunner(request -> checks.remove().check(request), 2);

  private CompletableFuture<Outcome> start(BlockingCheck check, Checker next) {
    checks.add(check);
    return new BlockingStage(threads, next).check(calls.call("body")).toFuture();
  }

  private static Cause cause(CompletableFuture<Outcome> outcome) {
    return ((Outcome.Refused) outcome.join()).cause();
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
    assertThat(answer.response().status()).isEqualTo(403);
    assertThat(answer.response().body())
        .asString()
        .contains("boundedElastic", "[a-1]")
        .startsWith(Runtime.version().feature() >= 21 ? "VirtualThread" : "Thread");
  }

  @ParameterizedTest
  @CsvSource({
    "200, application/grpc, 0",
    "200, application/json, 13",
    "403, application/json, 7",
    "409, text/plain, 9",
    "503, text/plain, 14"
  })
  void seesTheMethodAndPathAndAnswersAGrpcCallWithAStatus(int status, String type, int expected) {
    Call plain = calls.call("body");
    var call =
        new Call(
            "r",
            plain.request(),
            plain.standing(),
            Grpc.INSTANCE,
            plain.deadline(),
            plain.memory());
    checks.add(
        request ->
            Optional.of(
                new Answer(
                    status,
                    type,
                    Grpc.frame((request.method() + " " + request.path()).getBytes(UTF_8)))));
    Response answer = new BlockingStage(threads, ECHO).check(call).block().responseFor(call);
    assertThat(GrpcStatus.in(answer.headers(), answer.trailers()).code()).isEqualTo(expected);
    assertThat(answer.body())
        .isEqualTo(expected == 0 ? Grpc.frame("POST /check".getBytes(UTF_8)) : new byte[0]);
  }

  @Test
  void letsTheCheckGoOnWithItsOwnBytes() {
    BlockingCheck scribbling =
        request -> {
          request.body()[0] = '!';
          return Optional.empty();
        };
    assertThat(((Outcome.Answered) start(scribbling, ECHO).join()).response().body())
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
      assertThat(cause(start(check, ECHO))).isEqualTo(Cause.BLOCKING_ERROR);
    }
    assertThat(cause(start(request -> Optional.empty(), BlockingStage.NO_VALIDATOR)))
        .isEqualTo(Cause.NO_VALIDATOR);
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
    assertThat(cause(outcome)).isEqualTo(Cause.BLOCKING_TIMEOUT);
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
    assertThat(cause(start(stubborn, ECHO))).isEqualTo(Cause.BLOCKING_FULL);
    release.release(2);
    await().until(() -> threads.busy() == 0);
  }
}
