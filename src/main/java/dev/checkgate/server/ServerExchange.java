package dev.checkgate.server;

import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Protocol;
import dev.checkgate.check.Request;
import dev.checkgate.check.Standing;
import dev.checkgate.check.Timeline;
import dev.checkgate.io.BodyReader;
import dev.checkgate.protocol.DeadlineHeaders;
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
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/**
 * One request, from its first byte to the last byte of its answer, on one event loop. It finds the
 * route, waits for the upload, hands a {@link Call} to the route's stages, and replies with their
 * outcome.
 */
final class ServerExchange {

  /** A request with no route is read too, to keep its connection or to answer a health check. */
  private static final int MAX_BODY_WITHOUT_ROUTE = MemoryBudget.ORDINARY_BYTES;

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
  private final Transfers transfers;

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
    this.match =
        wire.uri().equals("*") ? null : handler.routes.get().find(request.getURI().getRawPath());
    this.protocol = GrpcCalls.protocolOf(wire);
    this.memory = match == null ? handler.budget.open() : match.value().memory().get();
    this.transfers = new Transfers(loop, handler.uploadTimeout.get(), memory, reply);
  }

  Mono<Void> serve() {
    handler.open.incrementAndGet();
    connection.begin();
    reply.whenOver(this::end);
    int maxBody = match == null ? MAX_BODY_WITHOUT_ROUTE : match.value().maxBody();
    return transfers
        .upload(wire.requestHeaders(), request.getBody(), maxBody, protocol)
        .flatMap(this::answer)
        // What is left are callers who went away.
        .onErrorComplete();
  }

  private Mono<Void> answer(byte[] body) {
    transfers.beginDownload();
    Outcome.Refused uploadRefusal = transfers.refusal();
    // Reactor Netty refuses a malformed chunk itself, and passes on the part before it as whole.
    if (reply.isSent() || (uploadRefusal != null && !channel.isActive())) {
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
    Standing standing =
        route.classifier().classify(sent.path(), wire.requestHeaders(), connection::subject);
    return new Call(route.name(), sent, standing, protocol, deadline, memory);
  }

  private Mono<Void> check(Route route, Call call) {
    undecided = call;
    transfers.beginCheck();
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
    transfers.beginDownload();
    report(call, outcome);
    return transfers.refusal() != null
        ? reply.sendEarly(call, outcome, timeline)
        : reply.send(
            call, outcome, timeline, handler.readiness.phase() == Readiness.Phase.DRAINING);
  }

  private void report(Call call, @Nullable Outcome outcome) {
    for (CheckListener listener : handler.listeners) {
      listener.ended(call, outcome, timeline);
    }
  }

  private void end() {
    transfers.end();
    if (undecided != null) {
      report(undecided, null);
    }
    memory.close();
    connection.end();
    handler.open.decrementAndGet();
  }
}
