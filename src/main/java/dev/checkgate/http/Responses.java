package dev.checkgate.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Trace;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.util.AsciiString;
import java.time.Duration;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.channel.ChannelOperations;
import reactor.netty.http.server.HttpServerResponse;

/** Writes an outcome to the caller. */
final class Responses {
  private static final AsciiString SERVER_TIMING = AsciiString.cached("server-timing");
  private static final AsciiString DEGRADED = AsciiString.cached("checkgate-degraded");

  /** Closing on unread bytes resets the connection, and the caller would lose the refusal. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  private Responses() {}

  static Mono<Void> write(Call call, Outcome outcome, ServerHttpResponse response) {
    return response.writeWith(Mono.just(prepare(call, outcome, response)));
  }

  /** Refuses a caller who is still sending, and stops the upload without losing the refusal. */
  static Mono<Void> writeEarly(Call call, Outcome outcome, ServerHttpResponse response) {
    HttpServerResponse wire = ServerHttpResponseDecorator.getNativeResponse(response);
    var exchange = (ChannelOperations<?, ?>) wire;
    exchange.discard();
    if (exchange.channel().parent() != null) {
      var stop = new DefaultHttp2ResetFrame(Http2Error.NO_ERROR);
      return write(call, outcome, response)
          .doOnSuccess(sent -> exchange.channel().writeAndFlush(stop));
    }
    wire.keepAlive(false);
    exchange.channel().config().setAutoRead(true);
    // As a Flux, the body goes out while the exchange stays open.
    return response
        .writeWith(Flux.just(prepare(call, outcome, response)))
        .then(Mono.delay(LINGER, call.deadline().loop()))
        .then();
  }

  private static DataBuffer prepare(Call call, Outcome outcome, ServerHttpResponse response) {
    HttpServerResponse wire = ServerHttpResponseDecorator.getNativeResponse(response);
    HttpHeaders headers = wire.responseHeaders();
    Outcome.Answered answer;
    if (outcome instanceof Outcome.Answered validators) {
      answer = validators;
    } else if (outcome instanceof Outcome.Degraded degraded) {
      answer = degraded.answer();
      headers.add(DEGRADED, degraded.reason().label());
    } else {
      answer = Problems.answerFor((Outcome.Problem) outcome);
    }
    response.setRawStatusCode(answer.status());
    HeaderRules.copyEndToEnd(answer.headers(), headers);
    headers.set(HeaderRules.REQUEST_ID, call.requestId()).add(SERVER_TIMING, timing(call.trace()));
    if (answer.status() != 204) {
      headers.setInt(CONTENT_LENGTH, answer.body().length);
    }
    return response.bufferFactory().wrap(answer.body());
  }

  private static String timing(Trace trace) {
    long queue = trace.queueNanos() / 100_000;
    long validator = trace.validatorNanos() / 100_000;
    return "queue;dur="
        + queue / 10
        + '.'
        + queue % 10
        + ", validator;dur="
        + validator / 10
        + '.'
        + validator % 10;
  }
}
