package dev.checkgate.route;

import static io.netty.handler.codec.http.HttpHeaderNames.ACCEPT_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import dev.checkgate.protocol.EnvelopeFormat;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;

/** Wraps a 2xx answer in the check stand's five members, with the answer under {@code result}. */
public final class Envelope implements Checker {
  private static final Outcome NOT_JSON =
      new Outcome.Refused(Reason.VALIDATOR_BROKEN, "The answer was not JSON.");

  /** These describe the validator's bytes, which the caller no longer gets. */
  private static final List<String> STALE =
      List.of("content-encoding", "content-digest", "repr-digest", "digest", "content-md5", "etag");

  private final String name;
  private final Checker next;
  private final AtomicInteger inFlight = new AtomicInteger();
  private final AtomicInteger peak = new AtomicInteger();

  public Envelope(String name, Checker next) {
    this.name = name;
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    call.headers().set(ACCEPT_ENCODING, "identity");
    return Mono.using(
        () -> peak.accumulateAndGet(inFlight.incrementAndGet(), Math::max),
        entered -> next.check(call).map(outcome -> wrap(call, outcome)),
        entered -> inFlight.decrementAndGet());
  }

  private Outcome wrap(Call call, Outcome outcome) {
    if (!(outcome instanceof Outcome.Answered answer) || answer.status() / 100 != 2) {
      return outcome;
    }
    long checkMillis = NANOSECONDS.toMillis(call.trace().validatorNanos());
    var members = new EnvelopeFormat.Answer(requestId(call), name, checkMillis, peak.get());
    byte[] body;
    try {
      body = EnvelopeFormat.wrap(members, answer.body());
    } catch (JacksonException notJson) {
      return NOT_JSON;
    }
    if (!call.memory().tryCharge(body.length)) {
      return BodyBudget.EXHAUSTED;
    }
    HttpHeaders headers = answer.headers().copy().set(CONTENT_TYPE, "application/json");
    STALE.forEach(headers::remove);
    boolean forbidsBody = answer.status() == 204 || answer.status() == 205;
    return new Outcome.Answered(forbidsBody ? 200 : answer.status(), headers, body);
  }

  /** The validator has accepted the request, so the gateway does not insist on JSON. */
  private static String requestId(Call call) {
    try {
      return EnvelopeFormat.requestId(call.body());
    } catch (JacksonException notJson) {
      return "";
    }
  }
}
