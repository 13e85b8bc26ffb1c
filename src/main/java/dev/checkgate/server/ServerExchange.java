package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Protocol;
import dev.checkgate.check.RefusedException;
import dev.checkgate.check.Request;
import dev.checkgate.check.Standing;
import dev.checkgate.check.Timeline;
import dev.checkgate.io.BodyReader;
import dev.checkgate.io.HeaderSizes;
import dev.checkgate.io.TransferCodings;
import dev.checkgate.protocol.DeadlineHeaders;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.route.PathTree;
import dev.checkgate.route.Route;
import io.netty.channel.Channel;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.Disposable;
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

  /** A unary gRPC client sends its message and the stream's end together. */
  private static final long UNARY_PAUSE_NANOS = 2 * HeldMemory.GRACE_NANOS;

  /** A request with no route is read too, to keep its connection or to answer a health check. */
  private static final int MAX_BODY_WITHOUT_ROUTE = MemoryBudget.ORDINARY_BYTES;

  private static final Outcome.Refused UNKNOWN_CODING =
      Cause.BAD_BODY.refusal("Only the chunked transfer coding is taken. Use Content-Encoding.");

  private final CheckHandler handler;
  private final ServerHttpRequest request;
  private final HttpServerRequest wire;
  private final Channel channel;
  private final CallerConnections.Use connection;
  private final Scheduler loop;
  private final Timeline timeline;
  private final Reply reply;
  private final PathTree.@Nullable Match<Route> match;
  private final Protocol protocol;
  private final MemoryBudget.Account memory;
  private final BodyReader reader;

  private @Nullable Disposable watchdog;
  private long transferBegan = System.nanoTime();
  private long midMessageAt = transferBegan;
  private boolean uploading = true;
  private Outcome.@Nullable Refused uploadRefusal;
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
    // "OPTIONS *" has no path, though WebFlux would give it one.
    this.match = wire.uri().equals("*") ? null : handler.routes.find(request.getURI().getRawPath());
    this.protocol = GrpcCalls.protocolOf(wire);
    this.memory = match == null ? handler.budget.open() : match.value().memory().get();
    String length = wire.requestHeaders().get(CONTENT_LENGTH);
    this.reader =
        new BodyReader(
            length == null ? -1 : Long.parseLong(length),
            match == null ? MAX_BODY_WITHOUT_ROUTE : match.value().maxBody(),
            protocol,
            memory);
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
    return reader.collect(request.getBody());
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
    long callersLimit = DeadlineHeaders.allowedNanos(wire.requestHeaders());
    Call call = call(uploadRefusal == null ? body : BodyReader.EMPTY, callersLimit);
    if (GrpcCalls.isHealthCheck(call)) {
      return reply.send(call, GrpcCalls.health(handler.readiness.phase()));
    }
    if (uploadRefusal != null) {
      memory.close();
    }
    if (match == null) {
      return finish(call, Cause.UNKNOWN_PATH.refusal());
    }
    Outcome.Refused refusal =
        uploadRefusal != null ? uploadRefusal : RequestRules.refusal(wire, match, callersLimit);
    if (refusal != null && refusal.cause() == Cause.WRONG_METHOD) {
      reply.allow(match.value().methods());
    }
    return refusal != null ? finish(call, refusal) : check(match.value(), call);
  }

  private Call call(byte[] body, long callersLimit) {
    String id = HeaderRules.requestId(wire.requestHeaders());
    var headers = HeaderRules.towardsValidator(wire, id);
    URI target = request.getURI();
    String subpath = match == null ? "" : match.subpath();
    var sent =
        new Request(
            id, wire.method(), target.getRawPath(), subpath, target.getRawQuery(), headers, body);
    if (match == null) {
      return new Call(
          "",
          sent,
          Standing.ORDINARY,
          protocol,
          Deadline.start(loop, Duration.ZERO, Duration.ZERO),
          memory);
    }
    Route route = match.value();
    Deadline deadline = Deadline.start(loop, route.sla(), route.timeout()).atMost(callersLimit);
    Standing standing = route.classifier().classify(sent, connection::subject);
    return new Call(route.name(), sent, standing, protocol, deadline, memory);
  }

  private Mono<Void> check(Route route, Call call) {
    undecided = call;
    return Mono.defer(() -> route.checker().check(call))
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
        taken >= HeldMemory.GRACE_NANOS && uploadRefusal == null && memory.isInTheWay();
    if (uploading && uploadRefusal == null && isStreaming()) {
      refuseUpload(Cause.STREAMING);
    } else if (left > 0 && !inTheWay) {
      watchAgain(left);
    } else if (uploading) {
      refuseUpload(left > 0 ? Cause.MEMORY : Cause.SLOW_UPLOAD);
    } else {
      reply.hangUp();
    }
  }

  /** A streaming client keeps its side open, before its first message or after it. */
  private boolean isStreaming() {
    long now = System.nanoTime();
    if (!(protocol instanceof Grpc) || !(reader.isEmpty() || reader.holdsWholeMessage())) {
      midMessageAt = now;
    }
    return now - midMessageAt >= UNARY_PAUSE_NANOS;
  }

  private void refuseUpload(Cause cause) {
    uploadRefusal = cause.refusal();
    watchAgain(HeldMemory.GRACE_NANOS);
    reply.stopReading();
  }

  /** One timer for the whole exchange, and most exchanges end before it first fires. */
  private void watchAgain(long atLatest) {
    watchdog = loop.schedule(this::watch, Math.min(atLatest, HeldMemory.GRACE_NANOS), NANOSECONDS);
  }

  private void end() {
    if (watchdog != null) {
      watchdog.dispose();
    }
    if (undecided != null) {
      report(undecided, null);
    }
    memory.close();
    connection.end();
    handler.open.decrementAndGet();
  }
}
