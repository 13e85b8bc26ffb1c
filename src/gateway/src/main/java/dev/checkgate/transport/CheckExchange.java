package dev.checkgate.transport;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.LOCATION;
import static io.netty.handler.codec.http.HttpHeaderNames.TE;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Request;
import dev.checkgate.check.Response;
import dev.checkgate.core.Cause;
import dev.checkgate.core.RefusedException;
import dev.checkgate.io.BodyReader;
import dev.checkgate.protocol.DeadlineHeaders;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.protocol.GrpcStatus;
import dev.checkgate.protocol.PlainHttp;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import java.net.URI;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An attempt on the wire. It writes the check, and gathers the answer into an outcome. */
final class CheckExchange extends Exchange {
  private static final Outcome.Refused TOO_LARGE =
      new Outcome.Refused(Cause.UNUSABLE_ANSWER, "The answer was too large.");

  /** Its HTTP status is 200 even if it is a denial. */
  private static final Outcome.Refused UNASKED_GRPC =
      new Outcome.Refused(Cause.UNUSABLE_ANSWER, "The answer was gRPC, and the check was not.");

  /** The server's codec has validated whatever is copied. */
  private static final HttpHeadersFactory UNCHECKED =
      DefaultHttpHeadersFactory.headersFactory().withValidation(false);

  private final WebClientTransport validator;
  private final ConnectionPool pool;
  private final Attempt attempt;
  private final Call call;
  private final URI uri;
  private final Consumer<Outcome> done;

  private HttpHeaders head = EmptyHttpHeaders.INSTANCE;
  private @Nullable BodyReader body;

  CheckExchange(
      WebClientTransport validator,
      ConnectionPool pool,
      Attempt attempt,
      URI uri,
      Consumer<Outcome> done) {
    this.validator = validator;
    this.pool = pool;
    this.attempt = attempt;
    this.call = attempt.call();
    this.uri = uri;
    this.done = done;
  }

  /** Only now is the time that the validator is told exact. */
  @Override
  protected @Nullable FullHttpRequest request(boolean http2, long excusedWaitNanos) {
    boolean grpc = Grpc.isSpokenBy(call);
    // Over TLS, only the handshake tells which version the validator speaks.
    if (grpc && !http2) {
      validator.noteHttp1(call.deadline().now());
      giveUp(Outcome.refusal(Cause.NEEDS_HTTP2));
      return null;
    }
    attempt.noteWritten(excusedWaitNanos);
    Request request = call.request();
    HttpHeaders headers = UNCHECKED.newHeaders();
    for (var entries = request.headers().iteratorCharSequence(); entries.hasNext(); ) {
      var entry = entries.next();
      headers.add(entry.getKey(), entry.getValue());
    }
    request.fixedHeaders().setOn(headers);
    DeadlineHeaders.setRemaining(headers, attempt.remaining(), grpc);
    headers.set(HOST, uri.getRawAuthority());
    if (grpc) {
      headers.set(TE, HttpHeaderValues.TRAILERS);
    } else if (request.body().length > 0 || PlainHttp.expectsBody(request.method())) {
      headers.setInt(CONTENT_LENGTH, request.body().length);
    }
    String target =
        uri.getRawQuery() == null ? uri.getRawPath() : uri.getRawPath() + "?" + uri.getRawQuery();
    return new DefaultFullHttpRequest(
        HttpVersion.HTTP_1_1,
        request.method(),
        target,
        Unpooled.wrappedBuffer(request.body()),
        headers,
        EmptyHttpHeaders.INSTANCE);
  }

  @Override
  protected void onHead(int status, HttpHeaders headers) {
    if (status / 100 != 5) {
      attempt.noteVerdictBegun();
    }
    head = headers;
    String location = headers.get(LOCATION);
    if (location != null) {
      headers.set(LOCATION, validator.targets.forCaller(location, call.request()));
    }
    // A gRPC call may get a proxy's plain error page.
    boolean grpc = Grpc.isNamedIn(headers);
    body =
        new BodyReader(
            declaredLength(),
            validator.maxBody(),
            grpc ? Grpc.INSTANCE : PlainHttp.INSTANCE,
            call.memory());
    if (grpc && !Grpc.isSpokenBy(call)) {
      giveUp(UNASKED_GRPC);
    } else if (body.isTooLarge()) {
      giveUp(TOO_LARGE);
    }
  }

  /** The Content-Length, or -1. An answer that can have no body may still name a length. */
  private long declaredLength() {
    String length = head.get(CONTENT_LENGTH);
    boolean bodiless =
        status == 204 || status == 304 || call.request().method().equals(HttpMethod.HEAD);
    return length == null || bodiless ? -1 : Long.parseLong(length);
  }

  @Override
  protected void onData(ByteBuf data) {
    try {
      Objects.requireNonNull(body).append(data);
    } catch (RefusedException refused) {
      // A gRPC client would retry an "overloaded", though this call has been processed.
      boolean large =
          refused.why() == Cause.LARGE_BODY
              || (refused.why() == Cause.MEMORY && Grpc.isSpokenBy(call));
      giveUp(large ? TOO_LARGE : Outcome.refusal(refused));
    }
  }

  @Override
  protected void onEnd(HttpHeaders trailers) {
    byte[] bytes;
    try {
      bytes = Objects.requireNonNull(body).whole();
    } catch (DecoderException cutShort) {
      onBroken(cutShort);
      return;
    }
    var whole =
        new Response(
            status, head, bytes, Grpc.isSpokenBy(call) ? trailers : EmptyHttpHeaders.INSTANCE);
    done.accept(
        new Outcome.Answered(whole, call.protocol().classify(whole), Outcome.Source.VALIDATOR));
  }

  @Override
  protected void onRefused(Outcome.Refused refusal) {
    done.accept(refusal);
  }

  @Override
  protected void onBroken(Throwable cause) {
    if (cause instanceof TooLongFrameException) {
      done.accept(TOO_LARGE);
    } else {
      validator.faults.broken(cause);
      done.accept(Outcome.refusal(Cause.BROKEN_ANSWER));
    }
  }

  @Override
  protected boolean isServerError(HttpHeaders trailers) {
    return status >= 500
        || (Grpc.isSpokenBy(call)
            && Grpc.isNamedIn(head)
            && GrpcStatus.in(head, trailers).isServerError());
  }

  /**
   * An HTTP/1.1 connection that answers at once would always be the free one, and the instance
   * behind it would draw most of the checks.
   */
  @Override
  protected long restNanos() {
    long took = call.deadline().now() - attempt.sentAt();
    return took < attempt.usualNanos() / 2 ? attempt.usualNanos() - took : 0;
  }

  private void giveUp(Outcome.Refused refusal) {
    pool.cancel(this);
    done.accept(refusal);
  }
}
