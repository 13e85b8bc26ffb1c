package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Request;
import dev.checkgate.check.Transport;
import dev.checkgate.core.Cause;
import dev.checkgate.io.EventLoops;
import dev.checkgate.io.HeaderSizes;
import dev.checkgate.protocol.Grpc;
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
import org.springframework.http.HttpMethod;
import org.springframework.web.reactive.function.client.ExchangeStrategies;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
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

  /** A connection may outlast the check that asked for it, and serve the next. */
  private static final Duration EXTRA_SET_UP_TIME = Duration.ofSeconds(2);

  private static final Set<Cause> DROPPED =
      EnumSet.of(Cause.BROKEN_ANSWER, Cause.CONNECTION_CLOSED, Cause.STREAM_REFUSED);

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
  final Targets targets;
  private final Supplier<Options> options;
  final FaultLog faults;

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
          var dialer =
              new Dialer(
                  url, addresses, options.get().tls(), this::setUpTime, loop, EventLoops.sockets());
          var pool =
              new ConnectionPool(
                  dialer::open, rules, faults, scheduler, url.scheme() != ValidatorUrl.Scheme.HTTP);
          pools.add(pool);
          byLoop.put(
              scheduler,
              WebClient.builder()
                  .clientConnector(new Connector(this, pool))
                  .exchangeStrategies(ExchangeStrategies.empty().build())
                  .build());
        });
    return byLoop;
  }

  @Override
  public Mono<Outcome> send(Attempt attempt) {
    Call call = attempt.call();
    if (Grpc.isSpokenBy(call) && attempt.sentAt() < http1Until) {
      return Mono.just(Outcome.refusal(Cause.NEEDS_HTTP2));
    }
    boolean large = !clientsForLargeHeads.isEmpty() && hasLargeHead(call.request());
    Mono<Outcome> outcome =
        Objects.requireNonNull(
                (large ? clientsForLargeHeads : clients).get(call.deadline().scheduler()))
            .method(HttpMethod.valueOf(call.request().method().name()))
            .uri(targets.of(call.request()))
            .body(Connector.sending(attempt))
            // Not exchangeToMono, which reads the response once more before it passes the value on.
            .exchangeToFlux(response -> Flux.just(response.body(Connector.OUTCOME)))
            .next();
    return large ? outcome.map(WebClientTransport::blameHead) : outcome;
  }

  private Duration setUpTime() {
    return options.get().timeout().plus(EXTRA_SET_UP_TIME);
  }

  int maxBody() {
    return options.get().maxBody();
  }

  /** Notes that a handshake has chosen HTTP/1.1. */
  void noteHttp1(long now) {
    http1Until = now + VERSION_MEMORY_NANOS;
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
  private static Outcome blameHead(Outcome outcome) {
    return outcome instanceof Outcome.Refused refusal && DROPPED.contains(refusal.cause())
        ? new Outcome.Refused(
            Cause.UNUSABLE_ANSWER,
            "The validator dropped the check, perhaps for the size of its headers.")
        : outcome;
  }

  @Override
  public void retire() {
    pools.forEach(ConnectionPool::retire);
  }
}
