package dev.checkgate.blocking;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.io.LogThrottle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import reactor.core.publisher.Mono;

/** Asks the blocking check first, inside the call's deadline, and fails closed. */
public final class BlockingStage implements Checker {
  /** Takes the validators' place when there are none: no answer is no approval. */
  public static final Checker NO_VALIDATOR = call -> Mono.just(Outcome.refusal(Cause.NO_VALIDATOR));

  private static final Logger log = LoggerFactory.getLogger(BlockingStage.class);

  private final BlockingRunner runner;
  private final Checker next;
  private final LogThrottle logging = new LogThrottle();

  public BlockingStage(BlockingRunner runner, Checker next) {
    this.runner = runner;
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    return Mono.defer(
        () -> {
          call.timeline().beginWork();
          return ask(call)
              .flatMap(
                  outcome -> {
                    call.timeline().endWork();
                    return outcome.isPresent()
                        ? Mono.just(charged(outcome.get(), call))
                        : next.check(call);
                  });
        });
  }

  /** Emits an empty optional if the check may go on. */
  private Mono<Optional<Outcome>> ask(Call call) {
    Deadline deadline = call.deadline();
    Duration remaining = Duration.ofNanos(deadline.remaining());
    Cause late = deadline.isShort() ? Cause.SHORT_DEADLINE : Cause.BLOCKING_TIMEOUT;
    Mono<Optional<Outcome>> timedOut = Mono.just(Optional.of(Outcome.refusal(late)));
    if (remaining.isNegative() || remaining.isZero()) {
      return timedOut;
    }
    return runner
        .run(check -> check.check(request(call, remaining)).map(answer -> answered(answer, call)))
        .onErrorResume(
            error -> Mono.just(Optional.of(Outcome.refusal(causeOf(error, deadline.now())))))
        .publishOn(deadline.scheduler())
        .timeout(remaining, timedOut, deadline.scheduler());
  }

  /** Copies, so that nothing a plug-in does can change what the validator receives. */
  private static BlockingCheck.Request request(Call call, Duration remaining) {
    var sent = call.request();
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Map.Entry<String, String> header : sent.headers()) {
      headers.computeIfAbsent(header.getKey(), name -> new ArrayList<>()).add(header.getValue());
    }
    return new BlockingCheck.Request(
        sent.id(),
        sent.method().name(),
        sent.path(),
        sent.query(),
        headers,
        sent.body().clone(),
        remaining);
  }

  private static Outcome answered(BlockingCheck.Answer answer, Call call) {
    Response response =
        call.protocol()
            .translate(Response.of(answer.status(), answer.contentType(), answer.body().clone()));
    return new Outcome.Answered(
        response, call.protocol().classify(response), Outcome.Source.BLOCKING_CHECK);
  }

  private static Outcome charged(Outcome outcome, Call call) {
    return outcome instanceof Outcome.Answered answer
            && !call.memory().tryCharge(answer.response().body().length)
        ? Outcome.refusal(Cause.MEMORY)
        : outcome;
  }

  private Cause causeOf(Throwable error, long now) {
    if (error instanceof RejectedExecutionException) {
      return Cause.BLOCKING_FULL;
    }
    if (logging.isDue(now)) {
      // The message is left out: it may quote the body or a connection string.
      Throwable cause = NestedExceptionUtils.getMostSpecificCause(error);
      log.warn(
          "The blocking check threw {} at {}",
          cause.getClass().getName(),
          Arrays.stream(cause.getStackTrace()).limit(8).toList());
    }
    return Cause.BLOCKING_ERROR;
  }
}
