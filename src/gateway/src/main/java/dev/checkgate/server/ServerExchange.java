package dev.checkgate.server;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Protocol;
import dev.checkgate.check.Request;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Standing;
import dev.checkgate.io.BodyReader;
import dev.checkgate.protocol.DeadlineHeaders;
import dev.checkgate.route.PathTree;
import dev.checkgate.route.Route;
import io.netty.channel.Channel;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import org.slf4j.LoggerFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Scheduler;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/**
 * One request, from its first byte to the last byte of its answer, on one event loop. It finds the
 * route, waits for the upload, hands a {@link Call} to the route's stages, and replies with their
 * outcome.
 */
final class ServerExchange {

  private final CheckHandler handler;
  private final ServerHttpRequest request;
  private final HttpServerRequest wire;
  private final Channel channel;
  private final CallerConnections.Use connection;
  private final Scheduler loop;

  private final Reply reply;

  private final Protocol protocol;
  private final int maxBody;
  private final MemoryBudget.Account memory;
  private final Transfers transfers;

  private @Nullable Call undecided;
  private Subscription stages = Operators.emptySubscription();

  ServerExchange(CheckHandler handler, ServerHttpRequest request, ServerHttpResponse response) {
    this.handler = handler;
    this.request = request;
    this.wire = ServerHttpRequestDecorator.getNativeRequest(request);
    this.channel = ((Connection) wire).channel();
    this.connection = CallerConnections.useOf(channel);
    this.loop = handler.loops.schedulerOf(channel.eventLoop());

    this.reply = new Reply(response);

    this.protocol = GrpcCalls.protocolOf(wire);
    Route route = routeNow().value();
    this.maxBody = route.maxBody();
    this.memory = route.memory().get();
    this.transfers = new Transfers(loop, handler.uploadTimeout.get(), memory, reply);
  }

  private PathTree.Match<Route> routeNow() {
    // "OPTIONS *" has no path, though WebFlux would give it one.
    PathTree.Match<Route> match =
        wire.uri().equals("*") ? null : handler.routes.get().find(request.getURI().getRawPath());
    return match != null ? match : handler.unrouted;
  }

  Mono<Void> serve() {
    handler.open.incrementAndGet();
    connection.begin();
    reply.whenOver(this::end);

    return transfers
        .upload(wire.requestHeaders(), request.getBody(), maxBody, protocol)
        .flatMap(this::answer)
        .onErrorResume(this::failed);
  }

  private Mono<Void> answer(byte[] body) {
    transfers.beginDownload();
    Outcome.Refused uploadRefusal = transfers.refusal();
    // Reactor Netty refuses a malformed chunk itself, and passes on the part before it as whole.
    if (reply.isSent() || (uploadRefusal != null && !channel.isActive())) {
      return Mono.empty();
    }
    long callersLimit = DeadlineHeaders.allowedNanos(wire.requestHeaders());
    // Looked up again, because a reload during the upload may have withdrawn the route.
    PathTree.Match<Route> match = routeNow();
    Call call = call(match, uploadRefusal == null ? body : BodyReader.EMPTY, callersLimit);
    if (GrpcCalls.isHealthCheck(call)) {
      return reply.send(call, GrpcCalls.health(handler.readiness.phase()));
    }
    if (uploadRefusal != null) {
      memory.close();
    }
    if (match.equals(handler.unrouted)) {
      return check(match.value(), call);
    }
    Outcome.Refused refusal =
        uploadRefusal != null
            ? uploadRefusal
            : RequestRules.refusal(wire, call, match.value(), callersLimit);
    if (refusal != null && refusal.cause() == Cause.WRONG_METHOD) {
      reply.allow(match.value().methods());
    }
    return refusal != null ? finish(call, refusal) : check(match.value(), call);
  }

  private Call call(PathTree.Match<Route> match, byte[] body, long callersLimit) {
    Route route = match.value();
    String id = HeaderRules.requestId(wire.requestHeaders());
    var headers = HeaderRules.towardsValidator(wire, id);
    URI target = request.getURI();
    var sent =
        new Request(
            id,
            wire.method(),
            target.getRawPath(),
            match.subpath(),
            target.getRawQuery(),
            headers,
            route.fixedHeaders(),
            body);
    Deadline deadline = Deadline.start(loop, route.sla(), route.timeout()).atMost(callersLimit);
    Standing standing =
        route.classifier().classify(sent.path(), wire.requestHeaders(), connection::subject);
    return new Call(route.name(), sent, standing, protocol, deadline, memory);
  }

  private Mono<Void> check(Route route, Call call) {
    undecided = call;
    transfers.beginCheck();
    return Mono.defer(() -> route.checker().check(call))
        .single()
        .onErrorResume(this::bug)
        .doOnSubscribe(subscription -> stages = subscription)
        .flatMap(outcome -> finish(call, outcome));
  }

  private Mono<Outcome> bug(Throwable error) {
    log("A stage failed instead of giving an outcome", error);
    return Mono.just(Outcome.refusal(Cause.BUG));
  }

  /** Writes fail as routine, when a caller has gone away. */
  private Mono<Void> failed(Throwable error) {
    if (!reply.isSent() && channel.isActive()) {
      log("An exchange failed before its answer", error);
      reply.discard();
    }
    return Mono.empty();
  }

  private void log(String what, Throwable error) {
    if (handler.logging.isDue(System.nanoTime())) {
      LoggerFactory.getLogger(ServerExchange.class).error(what, error);
    }
  }

  private Mono<Void> finish(Call call, Outcome outcome) {
    undecided = null;
    transfers.beginDownload();
    handler.loops.noteEnded(call.deadline());
    report(call, outcome);
    return transfers.refusal() != null
        ? reply.sendEarly(call, outcome)
        : reply.send(call, outcome, handler.readiness.phase() == Readiness.Phase.DRAINING);
  }

  private void report(Call call, @Nullable Outcome outcome) {
    for (CheckListener listener : handler.listeners) {
      try {
        listener.ended(call, outcome);
      } catch (RuntimeException bug) {
        log("A check could not be reported", bug);
      }
    }
  }

  private void end() {
    transfers.end();
    if (undecided != null) {
      // Reactor Netty cancels a turn later, and an answer in between would meet a closed account.
      stages.cancel();
      report(undecided, null);
    }
    memory.close();
    connection.end();
    handler.open.decrementAndGet();
  }
}
