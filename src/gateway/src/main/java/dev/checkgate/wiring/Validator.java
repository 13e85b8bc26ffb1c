package dev.checkgate.wiring;

import dev.checkgate.dns.HostResolver;
import dev.checkgate.group.Discovery;
import dev.checkgate.io.EventLoops;
import dev.checkgate.transport.ValidatorUrl;
import dev.checkgate.transport.WebClientTransport;
import java.util.concurrent.atomic.AtomicReference;
import reactor.core.publisher.Mono;

/** One validator URL of one route, with its addresses, connections and breakers. */
final class Validator implements AutoCloseable {
  private final Discovery discovery;
  private final Mono<Void> firstLookUp;

  private final AtomicReference<WebClientTransport.Options> options;

  Validator(
      String name,
      ValidatorUrl url,
      WebClientTransport.Options first,
      HostResolver resolver,
      EventLoops loops) {
    var current = new AtomicReference<>(first);
    options = current;
    discovery =
        new Discovery(
            name, addresses -> new WebClientTransport(url, addresses, current::get, loops));

    firstLookUp = discovery.start(resolver.follow(url.firstHop()));
  }

  Discovery discovery() {
    return discovery;
  }

  /** Completes once its name has been tried. */
  Mono<Void> firstLookUp() {
    return firstLookUp;
  }

  void setOptions(WebClientTransport.Options next) {
    options.set(next);
  }

  @Override
  public void close() {
    discovery.close();
  }
}
