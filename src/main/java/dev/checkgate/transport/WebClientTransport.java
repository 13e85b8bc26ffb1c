package dev.checkgate.transport;

import static io.netty.handler.codec.http.HttpHeaderNames.LOCATION;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.RefusedException;
import dev.checkgate.check.Request;
import dev.checkgate.check.Transport;
import dev.checkgate.io.EventLoops;
import dev.checkgate.io.HeaderSizes;
import dev.checkgate.protocol.DeadlineHeaders;
import dev.checkgate.protocol.Grpc;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.ssl.SslContext;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.web.reactive.function.client.ExchangeStrategies;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * Sends checks to one validator through WebClient. Bodies are opaque bytes both ways. Each event
 * loop has a WebClient and a {@link ConnectionPool} of its own, so a check never changes threads.
 */
public final class WebClientTransport implements Transport {

  /**
   * nginx ends a whole HTTP/2 connection for one header over 8 KB, and HAProxy for 16 KB in all.
   */
  private static final int LARGE_HEAD_BYTES = 8000;

  /** Finding out costs a connection, so it is not done for every gRPC call. */
  private static final long VERSION_MEMORY_NANOS = SECONDS.toNanos(10);

  private static final Set<Cause> DROPPED =
      EnumSet.of(Cause.BROKEN_ANSWER, Cause.CONNECTION_CLOSED, Cause.STREAM_REFUSED);
  private static final Outcome.Refused TOO_LARGE =
      Cause.UNUSABLE_ANSWER.refusal("The answer was too large.");

  /** The server's codec has validated whatever is copied. */
  private static final HttpHeadersFactory UNCHECKED =
      DefaultHttpHeadersFactory.headersFactory().withValidation(false);

  /**
   * The settings for one validator. All but the TLS context may change while it is in use.
   *
   * @param idleTimeout null unless the operator gave one
   * @param tls null unless the URL is https
   */
  public record Options(
      int maxConcurrent,
      Duration timeout,
      @Nullable Duration idleTimeout,
      Duration maxLife,
      int maxBody,
      @Nullable SslContext tls) {
    /** Connections end, so that new instances behind one address get their share. */
    public static final Duration MAX_LIFE = Duration.ofSeconds(60);
  }

  private final ValidatorUrl url;
  private final Targets targets;
  private final Supplier<Options> options;
  private final FaultLog faults;

  /** Until this time the validator is known to speak only HTTP/1.1. */
  private volatile long http1Until;

  private final List<ConnectionPool> pools = new ArrayList<>();
  private final Map<Scheduler, WebClient> clients;

  /**
   * For checks with large heads, so that one which ends a connection takes no ordinary check along.
   */
  private final Map<Scheduler, WebClient> clientsForLargeHeads;

  /**
   * @param addresses those to try for a new connection, in order
   */
  public WebClientTransport(
      ValidatorUrl url,
      Supplier<List<InetAddress>> addresses,
      Supplier<Options> options,
      EventLoops loops) {
    this.url = url;
    this.targets = new Targets(url);
    this.options = options;
    this.http1Until = url.scheme() == ValidatorUrl.Scheme.HTTP ? Long.MAX_VALUE : Long.MIN_VALUE;
    this.faults = new FaultLog(url.name());
    this.clients = clients(addresses, loops);
    this.clientsForLargeHeads =
        url.scheme() == ValidatorUrl.Scheme.HTTP ? Map.of() : clients(addresses, loops);
  }

  private Map<Scheduler, WebClient> clients(
      Supplier<List<InetAddress>> addresses, EventLoops loops) {
    Map<Scheduler, WebClient> byLoop = new HashMap<>();
    var rules = new ConnectionRules(url.name(), options, loops.count(), System::nanoTime);
    loops.forEach(
        (loop, scheduler) -> {
          var dialer = new Dialer(url, addresses, options, loop, faults);
          var pool =
              new ConnectionPool(
                  dialer::open, rules, scheduler, url.scheme() != ValidatorUrl.Scheme.HTTP);
          pools.add(pool);
          byLoop.put(
              scheduler,
              WebClient.builder()
                  .clientConnector(pool)
                  .exchangeStrategies(ExchangeStrategies.empty().build())
                  .build());
        });
    return byLoop;
  }

  @Override
  public Mono<Outcome> send(Attempt attempt) {
    Call call = attempt.call();
    if (Grpc.isSpokenBy(call) && attempt.startedAt() < http1Until) {
      return Mono.just(Cause.NEEDS_HTTP2.refusal());
    }
    boolean large = !clientsForLargeHeads.isEmpty() && hasLargeHead(call.request());
    return Objects.requireNonNull(
            (large ? clientsForLargeHeads : clients).get(call.deadline().loop()))
        .method(org.springframework.http.HttpMethod.valueOf(call.request().method().name()))
        .uri(targets.of(call.request()))
        .body((request, codecs) -> write(attempt, request.getNativeRequest()))
        // Not exchangeToMono, which subscribes to the finished body a second time.
        .exchangeToFlux(
            response ->
                read(attempt, response.body((message, codecs) -> (ClientAnswer) message)).flux())
        .next()
        .onErrorResume(
            error ->
                Mono.just(large ? blameHead(refusalFor(error, call)) : refusalFor(error, call)));
  }

  private Mono<Outcome> read(Attempt attempt, ClientAnswer answer) {
    String location = answer.headers().get(LOCATION);
    if (location != null) {
      answer.headers().set(LOCATION, targets.forCaller(location, attempt.call().request()));
    }
    return AnswerReader.read(attempt, answer, options.get().maxBody());
  }

  private static boolean hasLargeHead(Request request) {
    String query = request.query();
    return HeaderSizes.onTheWire(request.headers())
            + request.subpath().length()
            + (query == null ? 0 : query.length())
        > LARGE_HEAD_BYTES;
  }

  /**
   * The caller may have brought this about, so it must bring on no fallback, resend or open
   * breaker.
   */
  private static Outcome blameHead(Outcome.Refused refusal) {
    return DROPPED.contains(refusal.cause())
        ? Cause.UNUSABLE_ANSWER.refusal(
            "The validator dropped the check, perhaps for the size of its headers.")
        : refusal;
  }

  /** Runs once the check has a connection, so the time that the validator is told is exact. */
  private Mono<Void> write(Attempt attempt, ClientExchange exchange) {
    boolean grpc = Grpc.isSpokenBy(attempt.call());
    // Over TLS, only the handshake tells which version the validator speaks.
    if (grpc && !exchange.isMultiplexed()) {
      http1Until = attempt.now() + VERSION_MEMORY_NANOS;
      return Mono.error(new RefusedException(Cause.NEEDS_HTTP2.refusal()));
    }
    attempt.noteWritten(exchange.excusedWaitNanos());
    Request request = attempt.call().request();
    HttpHeaders headers = UNCHECKED.newHeaders();
    for (var entries = request.headers().iteratorCharSequence(); entries.hasNext(); ) {
      var entry = entries.next();
      headers.add(entry.getKey(), entry.getValue());
    }
    request.fixedHeaders().setOn(headers);
    DeadlineHeaders.setRemaining(headers, attempt.remaining(), grpc);
    exchange.write(headers, Unpooled.wrappedBuffer(request.body()), grpc);
    return Mono.empty();
  }

  private Outcome.Refused refusalFor(Throwable error, Call call) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(error);
    if (cause instanceof RefusedException refused) {
      Cause why = refused.refusal().cause();
      // A gRPC client would retry an "overloaded", though this call has been processed.
      return why == Cause.LARGE_BODY || (why == Cause.MEMORY && Grpc.isSpokenBy(call))
          ? TOO_LARGE
          : refused.refusal();
    }
    if (cause instanceof TooLongFrameException) {
      return TOO_LARGE;
    }
    faults.broken(cause);
    return Cause.BROKEN_ANSWER.refusal();
  }

  @Override
  public void retire() {
    pools.forEach(ConnectionPool::retire);
  }
}
