package dev.checkgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.check.Body;
import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.EventLoops;
import dev.checkgate.check.Health;
import dev.checkgate.check.Occasionally;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import dev.checkgate.check.Trace;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/**
 * The traffic port's two routes. It is WebFlux's plain {@link HttpHandler}: with opaque bodies and
 * two paths, routers, codecs and sessions would only add to the cost of each check.
 */
public final class CheckHandler implements HttpHandler {
  private static final Logger log = LoggerFactory.getLogger(CheckHandler.class);

  private static final Outcome NOT_FOUND =
      new Outcome.Refused(Reason.NOT_FOUND, "Checks are not posted to this path.");
  private static final Outcome NOT_A_POST =
      new Outcome.Refused(Reason.METHOD_NOT_ALLOWED, "Checks are sent with POST.");
  private static final Outcome BUG =
      new Outcome.Failed(Reason.CHECK_FAILED, "The gateway failed.", Health.UNKNOWN, true);

  /** The settings that the route needs. */
  public record Options(
      String path, Duration sla, Duration timeout, int maxBody, Duration uploadTimeout) {}

  /** What {@code /healthz} says. Checks are served in every phase. */
  public enum Phase {
    STARTING,
    READY,
    DRAINING
  }

  private final Options options;
  private final EventLoops loops;
  private final BodyBudget budget;
  private final Upload upload;
  private final Checker checker;
  private final CheckListener listener;
  private final AtomicInteger open = new AtomicInteger();
  private final Occasionally logging = new Occasionally();
  private volatile Phase phase = Phase.STARTING;

  public CheckHandler(
      Options options,
      EventLoops loops,
      BodyBudget budget,
      Checker checker,
      CheckListener listener) {
    this.options = options;
    this.loops = loops;
    this.budget = budget;
    this.upload = new Upload(options.maxBody(), options.uploadTimeout(), budget);
    this.checker = checker;
    this.listener = listener;
  }

  /** Phases only move on: a warm-up that ends during the drain changes nothing. */
  public synchronized void enter(Phase next) {
    if (next.compareTo(phase) > 0) {
      phase = next;
    }
  }

  /** The exchanges accepted and not yet answered. */
  public int openExchanges() {
    return open.get();
  }

  @Override
  public Mono<Void> handle(ServerHttpRequest request, ServerHttpResponse response) {
    if (request.getURI().getRawPath().equals("/healthz")
        && !request.getMethod().equals(HttpMethod.POST)) {
      return health(response);
    }
    return new Exchange(request, response).serve();
  }

  private Mono<Void> health(ServerHttpResponse response) {
    Phase now = phase;
    String text =
        switch (now) {
          case STARTING -> "starting";
          case READY -> "ok";
          case DRAINING -> "draining";
        };
    response.setRawStatusCode(now == Phase.READY ? 200 : 503);
    response.getHeaders().setContentType(MediaType.TEXT_PLAIN);
    return response.writeWith(Mono.just(response.bufferFactory().wrap(text.getBytes(UTF_8))));
  }

  /** One request, from its first byte to the last byte of its answer, on one event loop. */
  private final class Exchange {
    private final ServerHttpRequest request;
    private final ServerHttpResponse response;
    private final HttpServerRequest wire;
    private final Channel channel;
    private final Scheduler loop;
    private final BodyBudget.Account memory = budget.open();
    private @Nullable Call undecided;

    Exchange(ServerHttpRequest request, ServerHttpResponse response) {
      this.request = request;
      this.response = response;
      this.wire = ServerHttpRequestDecorator.getNativeRequest(request);
      this.channel = ((Connection) wire).channel();
      this.loop = loops.schedulerOf(channel.eventLoop());
    }

    Mono<Void> serve() {
      open.incrementAndGet();
      return upload
          .read(wire.requestHeaders(), request.getBody(), memory, loop)
          .map(this::answer)
          .onErrorResume(Body.Rejected.class, rejected -> Mono.just(refuse(rejected.refusal())))
          .flatMap(writing -> writing)
          // What is left are callers who went away or stopped reading.
          .onErrorComplete(this::hangUp)
          .doFinally(signal -> end());
    }

    private void end() {
      if (undecided != null) {
        listener.abandoned(undecided);
      }
      memory.close();
      open.decrementAndGet();
    }

    private Mono<Void> answer(byte[] body) {
      Deadline deadline = Deadline.start(loop, options.sla(), options.timeout());
      Checker route = checker;
      if (!request.getURI().getRawPath().equals(options.path())) {
        route = call -> Mono.just(NOT_FOUND);
      } else if (!request.getMethod().equals(HttpMethod.POST)) {
        route = call -> Mono.just(NOT_A_POST);
      } else {
        try {
          deadline = deadline.atMost(HeaderRules.callersLimitNanos(wire.requestHeaders()));
        } catch (IllegalArgumentException malformed) {
          route =
              call ->
                  Mono.just(new Outcome.Refused(Reason.BAD_REQUEST, "" + malformed.getMessage()));
        }
      }
      return check(call(body, deadline), route);
    }

    private Mono<Void> check(Call call, Checker route) {
      undecided = call;
      return Mono.defer(() -> route.check(call))
          .onErrorResume(this::bug)
          .flatMap(
              outcome -> {
                undecided = null;
                listener.ended(call, outcome);
                if (phase == Phase.DRAINING && channel.parent() == null) {
                  response.getHeaders().setConnection("close");
                }
                return upload.bounded(Responses.write(call, outcome, response), loop);
              });
    }

    private Mono<Void> refuse(Outcome.Refused refusal) {
      memory.close();
      Call call = call(Body.EMPTY, Deadline.start(loop, options.sla(), options.timeout()));
      listener.ended(call, refusal);
      return upload.bounded(Responses.writeEarly(call, refusal, response), loop);
    }

    private Call call(byte[] body, Deadline deadline) {
      String id = HeaderRules.requestId(wire.requestHeaders());
      var headers = HeaderRules.towardsValidator(wire, id);
      return new Call(
          id, request.getURI().getRawQuery(), headers, body, deadline, memory, new Trace());
    }

    private Mono<Outcome> bug(Throwable error) {
      if (logging.isDue(System.nanoTime())) {
        log.error("A stage failed instead of giving an outcome", error);
      }
      return Mono.just(BUG);
    }

    private boolean hangUp(Throwable error) {
      channel.close();
      return true;
    }
  }
}
