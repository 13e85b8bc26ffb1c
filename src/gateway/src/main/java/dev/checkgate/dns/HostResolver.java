package dev.checkgate.dns;

import dev.checkgate.io.EventLoops;
import io.netty.resolver.DefaultHostsFileEntriesResolver;
import io.netty.resolver.dns.DnsNameResolver;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.NoopAuthoritativeDnsServerCache;
import io.netty.resolver.dns.NoopDnsCache;
import io.netty.resolver.dns.NoopDnsCnameCache;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Looks each host up once a second and caches nothing, because an address that has been given up
 * may go to a stranger long before its TTL ends.
 */
public final class HostResolver implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(HostResolver.class);
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** A lost packet delays only the next change, so there is no reason to wait long for it. */
  private static final long QUERY_MILLIS = 1000;

  private final EventLoops loop = new EventLoops("dns", 1);

  /** Not the shared one, on which a reload waits for its first look-ups. */
  private final Scheduler worker =
      Schedulers.newBoundedElastic(
          1, Schedulers.DEFAULT_BOUNDED_ELASTIC_QUEUESIZE, "boundedElastic-dns", 60, true);

  private final Map<String, Flux<List<InetAddress>>> followed = new ConcurrentHashMap<>();
  private final UnaryOperator<DnsNameResolverBuilder> customizer;
  private final Duration interval;

  public HostResolver() {
    this(UnaryOperator.identity(), INTERVAL);
  }

  HostResolver(UnaryOperator<DnsNameResolverBuilder> customizer, Duration interval) {
    this.customizer = customizer;
    this.interval = interval;
  }

  /**
   * Emits the host's addresses after each look-up, on a thread that may block. Subscribers share
   * the look-ups.
   */
  public Flux<List<InetAddress>> follow(String host) {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    return literal != null
        ? Flux.just(List.of(literal))
        : Flux.defer(() -> followed.computeIfAbsent(host, this::poll));
  }

  private Flux<List<InetAddress>> poll(String host) {
    return lookUp(host)
        .repeatWhen(ended -> ended.concatMap(count -> Mono.delay(interval, timer()), 0))
        .publishOn(worker, 1)
        .index((count, next) -> count == 0 ? logged(host, "", next) : next)
        .scan((before, next) -> logged(host, before.trouble(), next.keeping(before)))
        .map(LookUp::addresses)
        .doFinally(signal -> followed.remove(host))
        .replay(1)
        .refCount();
  }

  private static LookUp logged(String host, String troubleBefore, LookUp next) {
    String trouble = next.trouble();
    if (!trouble.isEmpty() && !trouble.equals(troubleBefore)) {
      log.warn("The host {} {}", host, trouble);
    }
    return next;
  }

  /** Each has a resolver of its own, which reads the hosts file anew. */
  private Mono<LookUp> lookUp(String host) {
    return Mono.defer(
            () -> {
              var questions = new Questions();
              return Mono.using(
                  () -> resolver(questions),
                  resolver -> addresses(resolver, host).map(questions::result),
                  DnsNameResolver::close);
            })
        .onErrorReturn(LookUp.FAILED)
        .subscribeOn(worker);
  }

  private DnsNameResolver resolver(Questions questions) {
    return customizer
        .apply(
            new DnsNameResolverBuilder(loop.group().next())
                .datagramChannelFactory(EventLoops.datagrams())
                .socketChannelFactory(EventLoops.sockets())
                .hostsFileEntriesResolver(new DefaultHostsFileEntriesResolver())
                .dnsQueryLifecycleObserverFactory(questions)
                .resolveCache(NoopDnsCache.INSTANCE)
                .cnameCache(NoopDnsCnameCache.INSTANCE)
                .authoritativeDnsServerCache(NoopAuthoritativeDnsServerCache.INSTANCE)
                .queryTimeoutMillis(QUERY_MILLIS))
        .build();
  }

  private static Mono<List<InetAddress>> addresses(DnsNameResolver resolver, String host) {
    return Mono.create(
        sink -> {
          Future<List<InetAddress>> answer = resolver.resolveAll(host);
          answer.addListener(done -> sink.success(done.isSuccess() ? answer.getNow() : List.of()));
        });
  }

  public Scheduler timer() {
    return loop.schedulerOf(loop.group().next());
  }

  @Override
  public void close() {
    worker.dispose();
    loop.close();
  }
}
