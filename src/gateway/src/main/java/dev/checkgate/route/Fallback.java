package dev.checkgate.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Gives the operator's answer in place of a refusal, where its rule allows that. */
public final class Fallback implements Checker {
  private final Response response;
  private final Checker next;

  Fallback(Response response, Checker next) {
    this.response = response;
    this.next = next;
  }

  public static Response response(int status, String body) {
    return Response.of(status, typeOf(body), body.getBytes(UTF_8));
  }

  /**
   * JSON if it starts like JSON, and otherwise text.
   *
   * @throws IllegalArgumentException with the rest of a sentence about the setting
   */
  public static String typeOf(String body) {
    if (!body.strip().startsWith("{") && !body.strip().startsWith("[")) {
      return "text/plain;charset=utf-8";
    }
    try {
      JsonMapper.shared().readTree(body);
      return "application/json";
    } catch (JacksonException malformed) {
      throw new IllegalArgumentException(
          "starts like JSON, but is malformed near character "
              + malformed.getLocation().getCharOffset());
    }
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
