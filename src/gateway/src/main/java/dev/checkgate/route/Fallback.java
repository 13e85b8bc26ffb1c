package dev.checkgate.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import reactor.core.publisher.Mono;

/** Gives the operator's answer in place of a refusal, where its rule allows that. */
public final class Fallback implements Checker {
  private final Response response;
  private final Checker next;

  Fallback(Response response, Checker next) {
    this.response = response;
    this.next = next;
  }

  /** The operator's answer, as JSON if it looks like JSON and otherwise as text. */
  public static Response response(int status, String body) {
    boolean json = body.strip().startsWith("{") || body.strip().startsWith("[");
    String type = json ? "application/json" : "text/plain;charset=utf-8";
    return Response.of(status, type, body.getBytes(UTF_8));
  }

  @Override
  public Mono<Outcome> check(Call call) {
    if (!call.protocol().allowsRewriting()) {
      return next.check(call);
    }
    return next.check(call)
        .map(
            outcome ->
                outcome instanceof Outcome.Refused refusal && refusal.allowsStandIn(call)
                    ? new Outcome.Degraded(response, refusal.cause(), false)
                    : outcome);
  }
}
