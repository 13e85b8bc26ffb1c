package dev.checkgate.transport;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.RefusedException;
import dev.checkgate.check.Response;
import dev.checkgate.io.BodyReader;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.protocol.PlainHttp;
import reactor.core.publisher.Mono;

/** Gathers a validator's answer into an outcome. */
final class AnswerReader {

  /** Its HTTP status is 200 even if it is a denial. */
  private static final Outcome UNASKED_GRPC =
      Cause.UNUSABLE_ANSWER.refusal("The answer was gRPC, and the check was not.");

  private AnswerReader() {}

  /** Fails with a {@link RefusedException} if the answer cannot be passed on. */
  static Mono<Outcome> read(Attempt attempt, ClientAnswer answer, int maxBody) {
    Call call = attempt.call();
    attempt.verdictBegun().set(answer.status() / 100 != 5);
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
    return reader
        .collect(answer.getBody())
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
}
