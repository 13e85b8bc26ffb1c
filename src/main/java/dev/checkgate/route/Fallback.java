package dev.checkgate.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import reactor.core.publisher.Mono;

/**
 * Gives the operator's answer in place of the gateway's own 502, 503 or 504. That answer may
 * approve, so a caller must not be able to bring it about.
 */
public final class Fallback implements Checker {
  private final Outcome.Answered answer;
  private final Checker next;

  public Fallback(int status, String body, Checker next) {
    boolean json = body.strip().startsWith("{") || body.strip().startsWith("[");
    String type = json ? "application/json" : "text/plain;charset=utf-8";
    var headers = new DefaultHttpHeaders().set(HttpHeaderNames.CONTENT_TYPE, type);
    this.answer = new Outcome.Answered(status, headers, body.getBytes(UTF_8));
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    // A short deadline also cuts the wait for a slot and rules out a resend, not only the call.
    return call.deadline().shortenedByCaller()
        ? next.check(call)
        : next.check(call).map(this::replace);
  }

  private Outcome replace(Outcome outcome) {
    return outcome instanceof Outcome.Problem problem
            && problem.reason().status() >= 502
            && !problem.equals(BodyBudget.EXHAUSTED)
            && !isRefusedAnswer(problem)
        ? new Outcome.Degraded(answer, problem.reason())
        : outcome;
  }

  /** Too large, or not JSON: a caller may have asked for that, and it may have been a rejection. */
  private static boolean isRefusedAnswer(Outcome.Problem problem) {
    return problem instanceof Outcome.Refused && problem.reason() == Reason.VALIDATOR_BROKEN;
  }
}
