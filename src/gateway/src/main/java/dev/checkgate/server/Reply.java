package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.AGE;
import static io.netty.handler.codec.http.HttpHeaderNames.ALLOW;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpResponseStatus.INTERNAL_SERVER_ERROR;

import dev.checkgate.check.CacheUse;
import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Response;
import dev.checkgate.check.Timeline;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.route.Methods;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2StreamChannel;
import io.netty.util.AsciiString;
import java.time.Duration;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.channel.ChannelOperations;
import reactor.netty.http.server.HttpServerResponse;

/**
 * The way back to one caller, and what differs there between HTTP/1.1 and HTTP/2. It writes to the
 * native response: WebFlux's commit steps add a dozen operators and have nothing to do here.
 */
final class Reply {
  private static final AsciiString SERVER_TIMING = AsciiString.cached("server-timing");
  private static final AsciiString CACHE_STATUS = AsciiString.cached("cache-status");
  private static final AsciiString CAUSE = AsciiString.cached("checkgate-cause");
  private static final AsciiString DEGRADED = AsciiString.cached("checkgate-degraded");

  /** Closing on unread bytes resets the connection, and the caller would lose the refusal. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  private final HttpServerResponse wire;
  private final ChannelOperations<?, ?> operations;
  private final Channel channel;
  private final boolean http2;
  private final boolean head;

  Reply(ServerHttpResponse response) {
    wire = ServerHttpResponseDecorator.getNativeResponse(response);
    operations = (ChannelOperations<?, ?>) wire;
    channel = operations.channel();
    http2 = channel instanceof Http2StreamChannel;
    head = wire.method().equals(HttpMethod.HEAD);
    // Reactor Netty's default is a 200, which a proxy takes for an approval.
    wire.status(INTERNAL_SERVER_ERROR);
  }

  /** Drops an answer that could not be made whole, which leaves a bare 500. */
  void discard() {
    wire.status(INTERNAL_SERVER_ERROR).responseHeaders().clear();
  }

  /** Runs once the last byte is written or the caller has gone. The Mono of a send ends sooner. */
  void whenOver(Runnable action) {
    if (http2) {
      channel.closeFuture().addListener(closed -> action.run());
    } else {
      operations.onTerminate().subscribe(null, error -> action.run(), action);
    }
  }

  boolean isSent() {
    return wire.hasSentHeaders();
  }

  /** Adds the header that a 405 must have. */
  void allow(Methods methods) {
    wire.responseHeaders().set(ALLOW, methods.asHeader());
  }

  /** Sends an answer that is no check's outcome. */
  Mono<Void> send(Call call, Response own) {
    return wire.sendObject(prepare(call, own)).then();
  }

  Mono<Void> send(Call call, Outcome outcome, boolean lastOnConnection) {
    if (lastOnConnection && !http2) {
      wire.keepAlive(false);
    }
    return wire.sendObject(prepare(call, outcome)).then();
  }

  /** Refuses a caller who is still sending, and stops the upload without losing the refusal. */
  Mono<Void> sendEarly(Call call, Outcome outcome) {
    stopReading();
    if (http2) {
      return send(call, outcome, false).doOnSuccess(sent -> reset(Http2Error.NO_ERROR));
    }
    wire.keepAlive(false);
    channel.config().setAutoRead(true);
    // As a Flux, the body goes out while the exchange stays open.
    return wire.send(Flux.just(prepare(call, outcome)))
        .then()
        .then(Mono.delay(LINGER, call.deadline().scheduler()))
        .then();
  }

  /** Completes the request's body where it stands, and drops whatever more arrives. */
  void stopReading() {
    operations.discard();
  }

  void hangUp() {
    if (http2) {
      // Merely closing the stream would leave an unread answer queued in its connection. After
      // CANCEL, Node.js takes the part that came for the whole.
      reset(Http2Error.INTERNAL_ERROR);
    }
    channel.close();
  }

  private void reset(Http2Error error) {
    if (channel.isActive()) {
      channel.writeAndFlush(new DefaultHttp2ResetFrame(error));
    }
  }

  private ByteBuf prepare(Call call, Outcome outcome) {
    ByteBuf body = prepare(call, outcome.responseFor(call));
    HttpHeaders headers = wire.responseHeaders();
    // Only the gateway says that it degraded an answer.
    headers.remove(DEGRADED);
    if (outcome instanceof Outcome.Degraded degraded) {
      headers.add(DEGRADED, degraded.cause().reason().label()).set(CAUSE, degraded.cause().label());
    }
    Timeline timeline = call.timeline();
    CacheUse use = timeline.cacheUse();
    if (use != null) {
      headers.add(CACHE_STATUS, use.status());
    }
    if (timeline.ageNanos() >= 0) {
      headers.set(AGE, headers.getInt(AGE, 0) + timeline.ageNanos() / 1_000_000_000);
    }
    headers.set(HeaderRules.REQUEST_ID, call.request().id()).add(SERVER_TIMING, timing(timeline));
    return body;
  }

  private ByteBuf prepare(Call call, Response answer) {
    HttpHeaders headers = wire.status(answer.status()).responseHeaders();
    HeaderRules.copyEndToEnd(answer.headers(), headers::add);
    if (Grpc.isSpokenBy(call)) {
      channel.pipeline().addLast(new GrpcFraming(answer.trailers()));
    } else if ((head || answer.status() == 304) && answer.body().length == 0) {
      // The length is that of the body which a plain GET would have got, if the validator gave one.
      headers.set(CONTENT_LENGTH, answer.headers().getAll(CONTENT_LENGTH));
      BodilessFraming.addTo(channel);
    } else if (answer.status() != 204) {
      headers.setInt(CONTENT_LENGTH, answer.body().length);
    }
    return head ? Unpooled.EMPTY_BUFFER : Unpooled.wrappedBuffer(answer.body());
  }

  private static String timing(Timeline timeline) {
    return "queue;dur="
        + millis(timeline.queueNanos())
        + ", validator;dur="
        + millis(timeline.validatorNanos());
  }

  private static String millis(long nanos) {
    long tenths = nanos / 100_000;
    return tenths / 10 + "." + tenths % 10;
  }
}
