package dev.checkgate.transport;

import dev.checkgate.io.EventLoops;
import io.netty.resolver.dns.DnsNameResolver;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.util.List;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Looks up validators' host names without blocking, and keeps each answer for its TTL. */
public final class HostResolver implements AutoCloseable {
  /** A lost packet delays only the next change, so there is no reason to wait long for it. */
  private static final long QUERY_MILLIS = 1000;

  private static final int LONGEST_TTL_SECONDS = 30;

  /** Netty's resolver reads system files, which must not hold up a check. */
  private final EventLoops loop = new EventLoops("dns", 1);

  private final DnsNameResolver resolver =
      new DnsNameResolverBuilder(loop.group().next())
          .datagramChannelFactory(EventLoops.datagrams())
          .socketChannelFactory(EventLoops.sockets())
          .queryTimeoutMillis(QUERY_MILLIS)
          .ttl(0, LONGEST_TTL_SECONDS)
          .negativeTtl(0)
          .build();

  /** Asks anew at each subscription. A literal address is its own answer. */
  public Mono<List<InetAddress>> lookUp(String host) {
    return Mono.create(
        sink -> {
          Future<List<InetAddress>> answer = resolver.resolveAll(host);
          answer.addListener(
              done -> {
                if (done.isSuccess()) {
                  sink.success(answer.getNow());
                } else {
                  sink.error(done.cause());
                }
              });
        });
  }

  public Scheduler timer() {
    return loop.schedulerOf(loop.group().next());
  }

  @Override
  public void close() {
    resolver.close();
    loop.close();
  }
}
