package dev.checkgate.config;

import dev.checkgate.tls.TlsContexts;
import dev.checkgate.transport.ValidatorUrl;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.web.server.Ssl;
import org.springframework.core.NestedExceptionUtils;

/**
 * The TLS settings of both sides, turned into contexts. A side without TLS has none.
 *
 * @param callers for the traffic port
 * @param validators for every {@code https://} validator
 */
record Tls(@Nullable SslContext callers, @Nullable SslContext validators) {
  private static final String VALIDATOR_KEY = "checkgate.validator.ssl-bundle";

  static Tls of(
      @Nullable Ssl callers, CheckgateProperties.Validator validator, SslBundles bundles) {
    var contexts = new TlsContexts(bundles);
    return new Tls(callers(callers, contexts), validators(validator, contexts));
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

  private static @Nullable SslContext validators(
      CheckgateProperties.Validator validator, TlsContexts contexts) {
    String bundle = validator.sslBundle();
    if (validator.urls().stream()
        .noneMatch(url -> ValidatorUrl.parse(url).scheme() == ValidatorUrl.Scheme.HTTPS)) {
      if (bundle != null) {
        throw new StartupException(VALIDATOR_KEY + " is set, but no validator URL is https://.");
      }
      return null;
    }
    return named(VALIDATOR_KEY, () -> contexts.forClient(bundle, true));
  }

  private static <T> T named(String key, Supplier<T> load) {
    try {
      return load.get();
    } catch (RuntimeException unusable) {
      throw new StartupException(
          key + ": " + NestedExceptionUtils.getMostSpecificCause(unusable).getMessage());
    }
  }
}
