package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.RefusedException;
import dev.checkgate.check.Request;
import dev.checkgate.check.Timeline;
import dev.checkgate.io.BodyReader;
import dev.checkgate.io.HeaderSizes;
import dev.checkgate.io.TransferCodings;
import dev.checkgate.protocol.DeadlineHeaders;
import dev.checkgate.protocol.PlainHttp;
import dev.checkgate.route.Route;
import io.netty.channel.Channel;
import java.net.URI;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/**
 * One request, from its first byte to the last byte of its answer, on one event loop. It gathers
 * the upload, hands a {@link Call} to the route's stages, and replies with their outcome.
 */
final class ServerExchange {

  /** About what an open exchange costs, so that streams without a body have a bound too. */
  private static final int OVERHEAD_BYTES = 4096;

  /** Servers commonly take 100, and the gateway adds a few. */
  private static final int MAX_HEADERS = 90;

  private static final Outcome TOO_MANY_HEADERS =
      Cause.BAD_HEADERS.refusal("There are over " + MAX_HEADERS + " headers.");

  private static final Outcome.Refused UNKNOWN_CODING =
      Cause.BAD_BODY.refusal("Only the chunked transfer coding is taken. Use Content-Encoding.");

  private static final Outcome BAD_DEADLINE =
      Cause.BAD_HEADERS.refusal(
          "X-Timeout-Ms and x-envoy-expected-rq-timeout-ms must be numbers of milliseconds.");

  private final CheckHandler handler;
  private final ServerHttpRequest request;
  private final HttpServerRequest wire;
  private final Channel channel;
  private final CallerConnections.Use connection;
  private final Scheduler loop;
  private final Timeline timeline;
  private final Reply reply;
  private final MemoryBudget.Account memory;

  private @Nullable Future<?> watchdog;
  private long transferBegan = System.nanoTime();
  private boolean uploading = true;
  private @Nullable Outcome uploadRefusal;
  private @Nullable Call undecided;

  ServerExchange(CheckHandler handler, ServerHttpRequest request, ServerHttpResponse response) {
    this.handler = handler;
    this.request = request;
    this.wire = ServerHttpRequestDecorator.getNativeRequest(request);
    this.channel = ((Connection) wire).channel();
    this.connection = CallerConnections.useOf(channel);
    this.loop = handler.loops.schedulerOf(channel.eventLoop());
    this.timeline = new Timeline(loop);
    this.reply = new Reply(response);
    this.memory = handler.budget.open();
  }

  Mono<Void> serve() {
    handler.open.incrementAndGet();
    connection.begin();
    watchAgain(handler.uploadTimeout.toNanos());
    reply.whenOver(this::end);
    return upload()
        .onErrorResume(this::uploadFailed)
        .flatMap(this::answer)
        // What is left are callers who went away.
        .onErrorComplete();
  }

  private Mono<byte[]> upload() {
    if (!memory.tryCharge(OVERHEAD_BYTES + HeaderSizes.onTheHeap(wire.requestHeaders()))) {
      return Mono.error(new RefusedException(Cause.MEMORY.refusal()));
    }
    if (TransferCodings.hasOtherThanChunked(wire.requestHeaders())) {
      return Mono.error(new RefusedException(UNKNOWN_CODING));
    }
    String length = wire.requestHeaders().get(CONTENT_LENGTH);
    long declared = length == null ? -1 : Long.parseLong(length);
    return BodyReader.collect(request.getBody(), declared, handler.route.maxBody(), memory);
  }

  private Mono<byte[]> uploadFailed(Throwable error) {
    uploadRefusal =
        error instanceof RefusedException rejected ? rejected.refusal() : Cause.BAD_BODY.refusal();
    return channel.isActive() ? Mono.just(BodyReader.EMPTY) : Mono.empty();
  }

  private Mono<Void> answer(byte[] body) {
    uploading = false;
    if (reply.isSent()) {
      // Reactor Netty has refused a malformed chunk, and passed on the part before it as whole.
      return Mono.empty();
    }
    Route route = handler.route;

    Deadline deadline = Deadline.start(loop, route.sla(), route.timeout());
    if (uploadRefusal != null) {
      memory.close();
      return finish(call(BodyReader.EMPTY, deadline), uploadRefusal);
    }
    if (!request.getURI().getRawPath().equals(route.path())) {
      return finish(call(body, deadline), Cause.UNKNOWN_PATH.refusal());
    }
    if (!request.getMethod().equals(HttpMethod.POST)) {
      return finish(call(body, deadline), Cause.WRONG_METHOD.refusal());
    }
    if (wire.requestHeaders().size() > MAX_HEADERS) {
      return finish(call(body, deadline), TOO_MANY_HEADERS);
    }
    long callersLimit = DeadlineHeaders.allowedNanos(wire.requestHeaders());
    return callersLimit < 0
        ? finish(call(body, deadline), BAD_DEADLINE)
        : check(call(body, deadline.atMost(callersLimit)));
  }

  private Call call(byte[] body, Deadline deadline) {
    String id = HeaderRules.requestId(wire.requestHeaders());
    var headers = HeaderRules.towardsValidator(wire, id);
    URI target = request.getURI();
    var sent =
        new Request(id, wire.method(), target.getRawPath(), target.getRawQuery(), headers, body);
    return new Call(sent, PlainHttp.INSTANCE, deadline, memory);
  }

  private Mono<Void> check(Call call) {
    undecided = call;
    return Mono.defer(() -> handler.route.checker().check(call))
        .contextWrite(timeline::addTo)
        .onErrorResume(this::bug)
        .flatMap(outcome -> finish(call, outcome));
  }

  private Mono<Outcome> bug(Throwable error) {
    if (handler.logging.isDue(System.nanoTime())) {
      LoggerFactory.getLogger(ServerExchange.class)
          .error("A stage failed instead of giving an outcome", error);
    }
    return Mono.just(Cause.BUG.refusal());
  }

  private Mono<Void> finish(Call call, Outcome outcome) {
    undecided = null;
    transferBegan = System.nanoTime();
    report(call, outcome);
    return uploadRefusal != null
        ? reply.sendEarly(call, outcome, timeline)
        : reply.send(
            call, outcome, timeline, handler.readiness.phase() == Readiness.Phase.DRAINING);
  }

  private void report(Call call, @Nullable Outcome outcome) {
    for (CheckListener listener : handler.listeners) {
      listener.ended(call, outcome, timeline);
    }
  }

  /** Ends a transfer, in either direction, once the caller has held its memory for too long. */
  private void watch() {
    long taken = undecided != null ? 0 : System.nanoTime() - transferBegan;
    long left = handler.uploadTimeout.toNanos() - taken;
    boolean inTheWay =
        taken >= HeldMemory.GRACE_NANOS && uploadRefusal == null && handler.budget.isTight();
    if (left > 0 && !inTheWay) {
      watchAgain(left);
    } else if (uploading) {
      uploadRefusal = left > 0 ? Cause.MEMORY.refusal() : Cause.SLOW_UPLOAD.refusal();
      watchAgain(HeldMemory.GRACE_NANOS);
      reply.stopReading();
    } else {
      reply.hangUp();
    }
  }

  /** One timer for the whole exchange, and most exchanges end before it first fires. */
  private void watchAgain(long atLatest) {
    watchdog =
        channel
            .eventLoop()
            .schedule(this::watch, Math.min(atLatest, HeldMemory.GRACE_NANOS), NANOSECONDS);
  }

  private void end() {
    if (watchdog != null) {
      watchdog.cancel(false);
    }
    if (undecided != null) {
      report(undecided, null);
    }
    memory.close();
    connection.end();
    handler.open.decrementAndGet();
  }
}
