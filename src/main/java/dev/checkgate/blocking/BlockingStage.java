package dev.checkgate.blocking;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import dev.checkgate.io.LogThrottle;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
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
  /** Stands in for the validators when there are none: silence is no approval. */
  public static final Checker NO_VALIDATOR =
      call -> Mono.just(failed("The blocking check gave no answer, and there is no validator."));

  private static final Logger log = LoggerFactory.getLogger(BlockingStage.class);
  private static final Outcome NO_THREAD =
      new Outcome.Refused(Reason.OVERLOADED, "Every thread for blocking checks is taken.");

  private final BlockingCheck check;
  private final BlockingThreads threads;
  private final Checker next;
  private final LogThrottle logging = new LogThrottle();

  public BlockingStage(BlockingCheck check, BlockingThreads threads, Checker next) {
    this.check = check;
    this.threads = threads;
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    Deadline deadline = call.deadline();
    long began = deadline.now();
    Duration remaining = Duration.ofNanos(deadline.remaining());
    if (remaining.isNegative() || remaining.isZero()) {
      return Mono.just(Deadline.TOO_SHORT);
    }
    Optional<Outcome> ranOut = Optional.of(Deadline.ranOut(deadline.isShort()));
    return threads
        .run(() -> check.check(request(call, remaining)).map(BlockingStage::answered))
        .onErrorResume(error -> Mono.just(Optional.of(outcomeOf(error, deadline.now()))))
        .publishOn(deadline.loop())
        .timeout(remaining, Mono.just(ranOut), deadline.loop())
        .flatMap(
            outcome -> {
              call.trace().blocked(deadline.now() - began);
              return outcome.isPresent()
                  ? Mono.just(charged(outcome.get(), call))
                  : next.check(call);
            });
  }

  /** Copies, so that nothing a plug-in does can change what the validator receives. */
  private static BlockingCheck.Request request(Call call, Duration remaining) {
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Map.Entry<String, String> header : call.headers()) {
      headers.computeIfAbsent(header.getKey(), name -> new ArrayList<>()).add(header.getValue());
    }
    return new BlockingCheck.Request(
        call.requestId(), call.query(), headers, call.body().clone(), remaining);
  }

  private static Outcome answered(BlockingCheck.Answer answer) {
    var headers = new DefaultHttpHeaders().set(HttpHeaderNames.CONTENT_TYPE, answer.contentType());
    return new Outcome.Answered(answer.status(), headers, answer.body().clone());
  }

  private static Outcome charged(Outcome outcome, Call call) {
    return outcome instanceof Outcome.Answered answer
            && !call.memory().tryCharge(answer.body().length)
        ? BodyBudget.EXHAUSTED
        : outcome;
  }

  private Outcome outcomeOf(Throwable error, long now) {
    if (error instanceof RejectedExecutionException) {
      return NO_THREAD;
    }
    if (logging.isDue(now)) {
      // The message is left out: it may quote the body or a connection string.
      Throwable cause = NestedExceptionUtils.getMostSpecificCause(error);
      log.warn(
          "The blocking check threw {} at {}",
          cause.getClass().getName(),
          Arrays.stream(cause.getStackTrace()).limit(8).toList());
    }
    return failed("The blocking check failed.");
  }

  private static Outcome failed(String detail) {
    return new Outcome.Failed(Reason.CHECK_FAILED, detail, Health.UNKNOWN, true);
  }
}
