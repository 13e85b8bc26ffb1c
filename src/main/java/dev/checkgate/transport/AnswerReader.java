package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.RefusedException;
import dev.checkgate.check.Response;
import dev.checkgate.io.BodyReader;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.protocol.PlainHttp;
import java.time.Duration;
import reactor.core.publisher.Mono;

/** Gathers a validator's answer into an outcome. */
final class AnswerReader {
  /** A stream is given up this long before the attempt would time out and count as a hang. */
  private static final long BEFORE_TIMEOUT_NANOS = MILLISECONDS.toNanos(5);

  /** Its HTTP status is 200 even if it is a denial. */
  private static final Outcome UNASKED_GRPC =
      Cause.UNUSABLE_ANSWER.refusal("The answer was gRPC, and the check was not.");

  private AnswerReader() {}

  /** Fails with a {@link RefusedException} if the answer cannot be passed on. */
  static Mono<Outcome> read(Attempt attempt, ClientAnswer answer, int maxBody) {
    Call call = attempt.call();
    // A gRPC call may get a proxy's plain error page.
    boolean grpc = Grpc.isNamedIn(answer.headers());
    if (grpc && !Grpc.isSpokenBy(call)) {
      answer.exchange().cancel();
      return Mono.just(UNASKED_GRPC);
    }
    var reader =
        new BodyReader(
            answer.declaredLength(),
            maxBody,
            grpc ? Grpc.INSTANCE : PlainHttp.INSTANCE,
            call.memory());
    Mono<byte[]> body = reader.collect(answer.getBody());
    return (grpc ? unlessStreaming(body, reader, attempt) : body)
        .<Outcome>map(
            bytes -> {
              var whole =
                  new Response(
                      answer.status(), answer.headers(), bytes, answer.exchange().trailers());
              return new Outcome.Answered(
                  whole, call.protocol().classify(whole), Outcome.Source.VALIDATOR);
            })
        // Left open, WebClient would read a refused answer to its end before reporting it.
        .doOnError(refused -> answer.exchange().cancel());
  }

  /**
   * An answer that began in good time, and has one message but no end when time is up, is a stream.
   * That is no mark against the validator. The reader refuses a second message at once.
   */
  private static Mono<byte[]> unlessStreaming(
      Mono<byte[]> body, BodyReader reader, Attempt attempt) {
    long wait = attempt.remaining() - BEFORE_TIMEOUT_NANOS;
    if (wait < attempt.budgetNanos() / 5) {
      return body;
    }
    Mono<Long> streaming =
        Mono.delay(Duration.ofNanos(wait), attempt.call().deadline().loop())
            .flatMap(due -> reader.holdsWholeMessage() ? Mono.just(due) : Mono.never());
    return body.timeout(
        streaming, Mono.error(() -> new RefusedException(Cause.STREAMING.refusal())));
  }
}
