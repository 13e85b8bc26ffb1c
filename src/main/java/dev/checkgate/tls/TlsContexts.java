package dev.checkgate.tls;

import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.cert.Certificate;
import java.security.interfaces.ECKey;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslOptions;

/**
 * Builds Netty's contexts from named bundles: once for each use, and again whenever a bundle's
 * files change.
 */
public final class TlsContexts {
  private static final Logger log = LoggerFactory.getLogger(TlsContexts.class);

  private record Use(@Nullable String bundle, String side) {}

  private static final String[] BOTH = {
    ApplicationProtocolNames.HTTP_2, ApplicationProtocolNames.HTTP_1_1
  };

  private final SslBundles bundles;
  private final Map<Use, SslContext> built = new ConcurrentHashMap<>();

  public TlsContexts(SslBundles bundles) {
    this.bundles = bundles;
  }

  public SslContext forServer(String name, ClientAuth clientAuth) {
    return once(
        new Use(name, "server " + clientAuth),
        bundle -> {
          if (bundle.getStores().getKeyStore() == null) {
            throw new IllegalArgumentException("the bundle '" + name + "' has no keystore");
          }
          // The JDK's own authorities would admit anyone who holds a public certificate.
          if (clientAuth != ClientAuth.NONE && bundle.getStores().getTrustStore() == null) {
            throw new IllegalArgumentException(
                "client-auth needs a truststore in the bundle '" + name + "'");
          }
          var builder = SslContextBuilder.forServer(bundle.getManagers().getKeyManagerFactory());
          return build(builder.clientAuth(clientAuth), bundle, BOTH);
        });
  }

  /**
   * A context that verifies the certificate and the host name.
   *
   * @param name null for the JDK's own authorities and no client certificate
   */
  public SslContext forClient(@Nullable String name, boolean offerHttp2) {
    String[] protocols = offerHttp2 ? BOTH : new String[] {ApplicationProtocolNames.HTTP_1_1};
    Function<SslBundle, SslContext> factory =
        bundle ->
            build(
                SslContextBuilder.forClient()
                    .keyManager(bundle.getManagers().getKeyManagerFactory())
                    .endpointIdentificationAlgorithm("HTTPS"),
                bundle,
                protocols);
    return once(new Use(name, "client " + offerHttp2), factory);
  }

  private SslContext once(Use use, Function<SslBundle, SslContext> factory) {
    String name = use.bundle();
    return built.computeIfAbsent(
        use,
        absent ->
            name == null ? factory.apply(SslBundle.systemDefault()) : following(name, factory));
  }

  private SslContext following(String name, Function<SslBundle, SslContext> factory) {
    var context = new RenewableContext(factory.apply(bundles.getBundle(name)));
    bundles.addBundleUpdateHandler(
        name,
        bundle -> {
          context.renew(factory.apply(bundle));
          log.info("New connections use the renewed SSL bundle '{}'", name);
        });
    return context;
  }

  /**
   * It would ignore a choice of TLS 1.3 ciphers. An authority's kind of key is likely its peers'
   * too.
   */
  private static boolean suitsBoringSsl(SslBundle bundle) throws KeyStoreException {
    return bundle.getOptions().getCiphers() == null
        && hasOnlyCommonKeys(bundle.getStores().getKeyStore())
        && hasOnlyCommonKeys(bundle.getStores().getTrustStore());
  }

  /** RSA, P-256 and P-384. */
  private static boolean hasOnlyCommonKeys(@Nullable KeyStore store) throws KeyStoreException {
    if (store == null) {
      return true;
    }
    for (String alias : Collections.list(store.aliases())) {
      Certificate entry = store.getCertificate(alias);
      boolean common =
          entry == null
              || entry.getPublicKey().getAlgorithm().equals("RSA")
              || (entry.getPublicKey() instanceof ECKey key
                  && key.getParams().getOrder().bitLength() <= 384);
      if (!common) {
        return false;
      }
    }
    return true;
  }

  private static SslContext build(SslContextBuilder builder, SslBundle bundle, String[] protocols) {
    try {
      return builder
          // Netty takes BoringSSL wherever it loads.
          .sslProvider(suitsBoringSsl(bundle) ? null : SslProvider.JDK)
          .trustManager(bundle.getManagers().getTrustManagerFactory())
          .protocols(bundle.getOptions().getEnabledProtocols())
          .ciphers(SslOptions.asSet(bundle.getOptions().getCiphers()))
          .applicationProtocolConfig(
              new ApplicationProtocolConfig(
                  ApplicationProtocolConfig.Protocol.ALPN,
                  SelectorFailureBehavior.NO_ADVERTISE,
                  SelectedListenerFailureBehavior.ACCEPT,
                  protocols))
          .build();
    } catch (SSLException | KeyStoreException unusable) {
      throw new IllegalArgumentException(unusable);
    }
  }
}
