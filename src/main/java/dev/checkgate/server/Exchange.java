package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Call;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Health;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import dev.checkgate.check.Trace;
import dev.checkgate.io.BodyReader;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/** One request, from its first byte to the last byte of its answer, on one event loop. */
final class Exchange {
  /** While memory is tight, a transfer that takes longer than this gives its bytes back. */
  private static final long GRACE_NANOS = Duration.ofMillis(250).toNanos();

  /** About what an open exchange costs, so that streams without a body have a bound too. */
  private static final int OVERHEAD_BYTES = 4096;

  /** Servers commonly take 100, and the gateway adds a few. */
  private static final int MAX_HEADERS = 90;

  private static final Outcome TOO_MANY_HEADERS =
      new Outcome.Refused(Reason.BAD_REQUEST, "There are over " + MAX_HEADERS + " headers.");
  private static final Outcome NOT_FOUND =
      new Outcome.Refused(Reason.NOT_FOUND, "Checks are not posted to this path.");
  private static final Outcome NOT_A_POST =
      new Outcome.Refused(Reason.METHOD_NOT_ALLOWED, "Checks are sent with POST.");
  private static final Outcome TOO_SLOW =
      new Outcome.Refused(Reason.UPLOAD_TIMEOUT, "The body did not arrive in time.");
  private static final Outcome BUG =
      new Outcome.Failed(Reason.CHECK_FAILED, "The gateway failed.", Health.UNKNOWN, true);

  private final CheckHandler handler;
  private final ServerHttpRequest request;
  private final HttpServerRequest wire;
  private final Channel channel;
  private final Reply reply;
  private final BodyBudget.Account memory;

  private @Nullable Future<?> watchdog;
  private long transferBegan = System.nanoTime();
  private boolean uploading = true;
  private @Nullable Outcome uploadRefusal;
  private @Nullable Call undecided;

  Exchange(CheckHandler handler, ServerHttpRequest request, ServerHttpResponse response) {
    this.handler = handler;
    this.request = request;
    this.wire = ServerHttpRequestDecorator.getNativeRequest(request);
    this.channel = ((Connection) wire).channel();
    this.reply = new Reply(response);
    this.memory = handler.budget.open();
  }

  Mono<Void> serve() {
    handler.open.incrementAndGet();
    watchAgain(handler.options.uploadTimeout().toNanos());
    reply.whenOver(this::end);
    return upload()
        .onErrorResume(this::uploadFailed)
        .flatMap(this::answer)
        // What is left are callers who went away.
        .onErrorComplete();
  }

  private Mono<byte[]> upload() {
    if (!memory.tryCharge(OVERHEAD_BYTES + HeaderRules.byteCount(wire.requestHeaders()))) {
      return Mono.error(new BodyReader.Rejected(BodyBudget.EXHAUSTED));
    }
    String length = wire.requestHeaders().get(CONTENT_LENGTH);
    long declared = length == null ? -1 : Long.parseLong(length);
    return BodyReader.collect(request.getBody(), declared, handler.options.maxBody(), memory);
  }

  private Mono<byte[]> uploadFailed(Throwable error) {
    uploadRefusal =
        error instanceof BodyReader.Rejected rejected
            ? rejected.refusal()
            : new Outcome.Refused(Reason.BAD_REQUEST, "The body was cut off or malformed.");
    return channel.isActive() ? Mono.just(BodyReader.EMPTY) : Mono.empty();
  }

  private Mono<Void> answer(byte[] body) {
    uploading = false;
    if (reply.isSent()) {
      // Reactor Netty has refused a malformed chunk, and passed on the part before it as whole.
      return Mono.empty();
    }
    var options = handler.options;
    var loop = handler.loops.schedulerOf(channel.eventLoop());
    Deadline deadline = Deadline.start(loop, options.sla(), options.timeout());
    if (uploadRefusal != null) {
      memory.close();
      return finish(call(BodyReader.EMPTY, deadline), uploadRefusal);
    }
    if (!request.getURI().getRawPath().equals(options.path())) {
      return finish(call(body, deadline), NOT_FOUND);
    }
    if (!request.getMethod().equals(HttpMethod.POST)) {
      return finish(call(body, deadline), NOT_A_POST);
    }
    if (wire.requestHeaders().size() > MAX_HEADERS) {
      return finish(call(body, deadline), TOO_MANY_HEADERS);
    }
    long callersLimit = HeaderRules.callersLimitNanos(wire.requestHeaders());
    return callersLimit < 0
        ? finish(call(body, deadline), HeaderRules.BAD_DEADLINE)
        : check(call(body, deadline.atMost(callersLimit)));
  }

  private Call call(byte[] body, Deadline deadline) {
    String id = HeaderRules.requestId(wire.requestHeaders());
    var headers = HeaderRules.towardsValidator(wire, id);
    return new Call(
        id, request.getURI().getRawQuery(), headers, body, deadline, memory, new Trace());
  }

  private Mono<Void> check(Call call) {
    undecided = call;
    return Mono.defer(() -> handler.checker.check(call))
        .onErrorResume(this::bug)
        .flatMap(outcome -> finish(call, outcome));
  }

  private Mono<Outcome> bug(Throwable error) {
    if (handler.logging.isDue(System.nanoTime())) {
      LoggerFactory.getLogger(Exchange.class)
          .error("A stage failed instead of giving an outcome", error);
    }
    return Mono.just(BUG);
  }

  private Mono<Void> finish(Call call, Outcome outcome) {
    undecided = null;
    transferBegan = System.nanoTime();
    handler.listener.ended(call, outcome);
    return uploadRefusal != null
        ? reply.sendEarly(call, outcome)
        : reply.send(call, outcome, handler.phase == CheckHandler.Phase.DRAINING);
  }

  /** Ends a transfer, in either direction, once the caller has held its memory for too long. */
  private void watch() {
    long taken = undecided != null ? 0 : System.nanoTime() - transferBegan;
    long left = handler.options.uploadTimeout().toNanos() - taken;
    boolean inTheWay = taken >= GRACE_NANOS && uploadRefusal == null && handler.budget.isTight();
    if (left > 0 && !inTheWay) {
      watchAgain(left);
    } else if (uploading) {
      uploadRefusal = left > 0 ? BodyBudget.EXHAUSTED : TOO_SLOW;
      watchAgain(GRACE_NANOS);
      reply.stopReading();
    } else {
      reply.hangUp();
    }
  }

  /** One timer for the whole exchange, and most exchanges end before it first fires. */
  private void watchAgain(long atLatest) {
    watchdog =
        channel.eventLoop().schedule(this::watch, Math.min(atLatest, GRACE_NANOS), NANOSECONDS);
  }

  private void end() {
    if (watchdog != null) {
      watchdog.cancel(false);
    }
    if (undecided != null) {
      handler.listener.abandoned(undecided);
    }
    memory.close();
    handler.open.decrementAndGet();
  }
}
