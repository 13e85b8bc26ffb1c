package dev.checkgate.route;

import static io.netty.handler.codec.http.HttpHeaderNames.ACCEPT_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.core.Cause;
import dev.checkgate.protocol.EnvelopeFormat;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;

/** Wraps a 2xx answer in an envelope, with the answer itself under {@code result}. */
final class Envelope implements Checker {
  private static final Outcome NOT_JSON =
      new Outcome.Refused(Cause.UNUSABLE_ANSWER, "The answer was not JSON.");

  /** These describe the validator's bytes, which the caller no longer gets. */
  private static final List<String> STALE =
      List.of("content-encoding", "content-digest", "repr-digest", "digest", "content-md5", "etag");

  private final String name;
  private final Checker next;
  private final AtomicInteger inFlight = new AtomicInteger();
  private final AtomicInteger peak = new AtomicInteger();

  Envelope(String name, Checker next) {
    this.name = name;
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    if (!call.protocol().allowsRewriting() || call.request().method().equals(HttpMethod.HEAD)) {
      return next.check(call);
    }
    Call uncompressed = call.with(call.request().withHeader(ACCEPT_ENCODING, "identity"));
    return Mono.using(
        () -> peak.accumulateAndGet(inFlight.incrementAndGet(), Math::max),
        entered -> next.check(uncompressed).map(outcome -> wrap(call, outcome)),
        entered -> inFlight.decrementAndGet());
  }

  private Outcome wrap(Call call, Outcome outcome) {
    if (outcome instanceof Outcome.Answered answer) {
      return wrap(
          call,
          answer.response(),
          wrapped -> new Outcome.Answered(wrapped, answer.health(), answer.source()));
    }
    return outcome instanceof Outcome.Degraded old && old.stale()
        ? wrap(call, old.response(), wrapped -> new Outcome.Degraded(wrapped, old.cause(), true))
        : outcome;
  }

  private Outcome wrap(Call call, Response inner, Function<Response, Outcome> asOutcome) {
    if (inner.status() / 100 != 2) {
      return asOutcome.apply(inner);
    }
    long checkMillis = NANOSECONDS.toMillis(call.timeline().validatorNanos());
    var members = new EnvelopeFormat.Answer(requestId(call), name, checkMillis, peak.get());
    byte[] body;
    try {
      body = EnvelopeFormat.wrap(members, inner.body());
    } catch (JacksonException notJson) {
      return NOT_JSON;
    }
    if (!call.memory().tryCharge(body.length)) {
      return Outcome.refusal(Cause.MEMORY);
    }
    HttpHeaders headers = inner.headers().copy().set(CONTENT_TYPE, "application/json");
    STALE.forEach(headers::remove);
    boolean forbidsBody = inner.status() == 204 || inner.status() == 205;
    return asOutcome.apply(new Response(forbidsBody ? 200 : inner.status(), headers, body));
  }

  /** The validator has accepted the request, so the gateway does not insist on JSON. */
  private static String requestId(Call call) {
    try {
      return EnvelopeFormat.requestId(call.request().body());
    } catch (JacksonException notJson) {
      return "";
    }
  }
}
