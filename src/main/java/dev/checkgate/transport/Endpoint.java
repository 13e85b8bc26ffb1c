package dev.checkgate.transport;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.io.BodyReader;
import dev.checkgate.io.EventLoops;
import dev.checkgate.transport.ValidatorUrl.Protocol;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http2.Http2StreamChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.AsciiString;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.web.reactive.function.BodyExtractors;
import org.springframework.web.reactive.function.client.ClientResponse;
import reactor.core.publisher.Mono;

/** Sends checks to one validator through WebClient. Bodies are opaque bytes both ways. */
public final class Endpoint implements Checker, AutoCloseable {
  private static final AsciiString TIMEOUT_MS = AsciiString.cached("x-timeout-ms");

  /** What the pools and limits are sized from. */
  public record Options(
      int maxConcurrent, Duration timeout, Duration idleTimeout, int maxBody, @Nullable Tls tls) {}

  /** The same certificates twice: offering both protocols, and offering HTTP/1.1 alone. */
  public record Tls(SslContext negotiating, SslContext http1) {}

  private final ValidatorUrl url;
  private final int maxBody;
  private final ConnectionReuse reuse;
  private final Clients clients;
  private final TransportFaults faults;

  /** The HTTP/2 pool opens one connection at a time: too slow, once TLS has chosen HTTP/1.1. */
  private volatile boolean tryHttp2;

  public Endpoint(ValidatorUrl url, Options options, EventLoops loops) {
    this(url, options, loops, ConnectionReuse.MAX_LIFE);
  }

  Endpoint(ValidatorUrl url, Options options, EventLoops loops, Duration connectionLife) {
    this.url = url;
    this.maxBody = options.maxBody();
    this.reuse = new ConnectionReuse(options.idleTimeout(), connectionLife);
    this.clients = new Clients(url, options, reuse, loops);
    this.faults = new TransportFaults(url.name());
    this.tryHttp2 = url.protocol() != Protocol.HTTP;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    var exchange = new Exchange(call);
    return exchange.run().doOnCancel(exchange::cancelled);
  }

  @Override
  public void close() {
    clients.close();
  }

  /** One attempt. */
  private final class Exchange {
    private final Call call;
    private final long dueAt;
    private @Nullable NativeRequest wire;
    private @Nullable AnswerWatch watch;
    private @Nullable Http2Wear wear;
    private boolean over;
    private boolean foundFull;

    Exchange(Call call) {
      this.call = call;
      this.dueAt = call.deadline().now() + call.deadline().budget();
    }

    Mono<Outcome> run() {
      foundFull = false;
      return clients
          .on(call.deadline().loop(), tryHttp2)
          .post()
          .uri(url.with(call.query()))
          .body((request, codecs) -> send(request))
          // Not exchangeToMono, which subscribes to the finished body a second time.
          .exchangeToFlux(response -> receive(response).flux())
          .next()
          .onErrorResume(error -> foundFull ? run() : Mono.just(failed(error)));
    }

    Mono<Void> send(ClientHttpRequest request) {
      NativeRequest nativeRequest = NativeRequest.of(request);
      Channel channel = nativeRequest.channel();
      wear = Http2Wear.of(channel);
      if (wear != null) {
        wear.used();
      }
      // The pool promises a connection to many checks before it sees any of them on it.
      foundFull = !over && wear != null && !wear.tryTake(reuse.streamsPerConnection());
      // A cancel does not reach a check that waits for a connection, and its caller has moved on.
      if (over || foundFull) {
        channel.close();
        return Mono.empty();
      }
      wire = nativeRequest;
      watch = AnswerWatch.on(channel);
      if (tryHttp2 && !(channel instanceof Http2StreamChannel)) {
        tryHttp2 = false;
      }
      long leftMillis = NANOSECONDS.toMillis(dueAt - call.deadline().now());
      nativeRequest
          .requestHeaders()
          .set(call.headers())
          .set(HOST, url.target().getRawAuthority())
          .setInt(CONTENT_LENGTH, call.body().length)
          .setInt(TIMEOUT_MS, (int) Math.max(1, leftMillis));
      return nativeRequest.send(Unpooled.wrappedBuffer(call.body()));
    }

    Mono<Outcome> receive(ClientResponse response) {
      AnswerWatch seen = Objects.requireNonNull(watch);
      HttpHeaders headers = Objects.requireNonNull(wire).responseHeaders();
      int status = response.statusCode().value();
      reuse.learnFrom(headers);
      if (wear != null) {
        wear.answered();
      }
      String length = headers.get(CONTENT_LENGTH);
      long declared = length == null || status == 304 ? -1 : Long.parseLong(length);
      return BodyReader.collect(
              response.body(BodyExtractors.toDataBuffers()), declared, maxBody, call.memory())
          .map(
              body ->
                  seen.sawEnd()
                      ? new Outcome.Answered(status, headers, body)
                      : TransportFaults.BROKEN)
          // Left open, WebClient would read a refused answer to its end before reporting it.
          .doOnError(error -> seen.channel().close());
    }

    Outcome failed(Throwable error) {
      reuse.noteUnanswered();
      if (watch == null) {
        tryHttp2 = url.protocol() != Protocol.HTTP;
      } else if (watch.takenBeforeGoAway() > 0) {
        reuse.noteGoAwayAfter(watch.takenBeforeGoAway());
      }
      return faults.classify(error, watch, call.deadline().now());
    }

    void cancelled() {
      over = true;
      reuse.noteUnanswered();
      if (wear != null) {
        wear.cancelled(call.deadline().now());
      }
    }
  }
}
