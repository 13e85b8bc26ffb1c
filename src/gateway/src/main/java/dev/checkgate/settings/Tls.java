package dev.checkgate.settings;

import dev.checkgate.tls.TlsContexts;
import dev.checkgate.transport.ValidatorUrl;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.Ssl;

/**
 * The TLS settings of both sides, turned into contexts. A side without TLS has none.
 *
 * @param callers for the traffic port
 * @param validators by the key of their SSL bundle, for the validators and backups that have an
 *     {@code https://} URL
 */
public record Tls(@Nullable SslContext callers, Map<String, SslContext> validators) {

  static Tls of(@Nullable Ssl callers, List<RouteSettings> routes, TlsContexts contexts) {
    return new Tls(callers(callers, contexts), validators(routes, contexts));
  }

  /** Null unless one of its URLs is https. */
  public @Nullable SslContext towards(UpstreamSettings upstream) {
    return validators.get(upstream.key("ssl-bundle"));
  }

  /** Reads the certificates in use again. Running the result puts them in force. */
  public Runnable prepareRenewal(TlsContexts contexts) {
    Set<SslContext> inUse = new HashSet<>(validators.values());
    if (callers != null) {
      inUse.add(callers);
    }
    return named("spring.ssl.bundle", () -> contexts.prepareRenewal(inUse));
  }

  private static @Nullable SslContext callers(@Nullable Ssl ssl, TlsContexts contexts) {
    if (ssl == null || !ssl.isEnabled()) {
      return null;
    }
    String bundle = ssl.getBundle();
    if (bundle == null) {
      // Serving plain text to an operator who asked for TLS would be worse than not starting.
      throw new StartupException(
          "server.ssl.bundle is not set. TLS is configured through SSL bundles only.");
    }
    ClientAuth clientAuth =
        Ssl.ClientAuth.map(
            ssl.getClientAuth(), ClientAuth.NONE, ClientAuth.OPTIONAL, ClientAuth.REQUIRE);
    return named("server.ssl.bundle", () -> contexts.forServer(bundle.strip(), clientAuth));
  }

  private static Map<String, SslContext> validators(
      List<RouteSettings> routes, TlsContexts contexts) {
    Map<String, SslContext> byKey = new HashMap<>();

    for (UpstreamSettings upstream :
        routes.stream().flatMap(route -> route.upstreams().stream()).toList()) {
      String key = upstream.key("ssl-bundle");
      String bundle = upstream.properties().sslBundle();
      if (upstream.urls().stream().anyMatch(url -> url.scheme() == ValidatorUrl.Scheme.HTTPS)) {
        byKey.put(key, named(key, () -> contexts.forClient(bundle, true)));
      } else if (bundle != null) {
        throw new StartupException(key + " is set, but no validator URL is https://.");
      }
    }
    return byKey;
  }

  private static <T> T named(String key, Supplier<T> load) {
    try {
      return load.get();
    } catch (RuntimeException unusable) {
      throw new StartupException(key + ": " + unusable.getMessage());
    }
  }
}
